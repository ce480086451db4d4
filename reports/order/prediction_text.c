#include "common/base/clock.h"
#include "prediction_format.h"
#include "prediction_report.h"
#include "reports/format/format.h"
#include "reports/format/rule_format.h"
#include "reports/format/table.h"
#include "reports/format/text_output.h"

enum {
    MAX_ARGUMENT_CHARACTERS = 24,
    MIN_FOLDED_ROWS = 4,
    MAX_PRINTED_RACES = 20,
};

static char *format_call_name(const struct predicted_call *call)
{
    if (!call->text)
        return g_strdup(call->name);
    g_autofree char *valid = g_utf8_make_valid(call->text, -1);
    bool is_long = g_utf8_strlen(valid, -1) > MAX_ARGUMENT_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(valid, MAX_ARGUMENT_CHARACTERS) = '\0';
    return g_strdup_printf("%s(\"%s%s\")", call->name, valid, is_long ? "..." : "");
}

static void print_headline(FILE *out, const char *path, const struct prediction *prediction)
{
    guint callback_count = 0, race_count = prediction->races->len,
          undecided_count = prediction->undecided_reasons->len;
    for (guint i = 0; i < prediction->run->calls->len; i++)
        callback_count += run_get_call(prediction->run, i)->queue != QUEUE_MAIN;
    g_autoptr(GString) text = g_string_new(nullptr);
    append_count(text, callback_count, "callback", race_count || undecided_count ? ", " : "");
    if (race_count)
        append_count(text, race_count, "race", undecided_count ? ", " : "");
    if (undecided_count)
        append_count(text, undecided_count, "undecided case", "");
    print_line(out, "%s: %s%s", path, text->str,
               prediction_is_certain(prediction) ? ", no races."
                                                 : ". The order below is not certain.");
}

static bool is_racing_call(const struct prediction *prediction, guint index)
{
    return g_hash_table_contains(prediction->racing_calls,
                                 (void *)run_get_call(prediction->run, index)->identity);
}

/* Returns the number of calls from index `first` whose rows differ only in their time. */
static guint count_identical_rows(const struct prediction *prediction, guint first)
{
    const struct run *run = prediction->run;
    const struct predicted_call *first_call = run_get_call(run, first);
    guint count = 1;
    for (; first + count < run->calls->len; count++) {
        const struct predicted_call *call = run_get_call(run, first + count);
        if (call->label_hash != first_call->label_hash || call->site != first_call->site ||
            call->reason != first_call->reason || call->delay_ms != first_call->delay_ms ||
            is_racing_call(prediction, first + count) != is_racing_call(prediction, first))
            break;
    }
    return count < MIN_FOLDED_ROWS ? 1 : count;
}

static void add_step(struct table *table, const struct prediction *prediction, guint index,
                     guint count)
{
    const struct predicted_call *call = run_get_call(prediction->run, index);
    g_autofree char *name = format_call_name(call);
    g_autofree char *kind = prediction_format_call_kind(call);
    g_autofree char *location = prediction_format_location(call->site);
    table_add_cell(table, count > 1 ? "%u-%u" : "%u", index, index + count - 1);
    table_add_cell(table, "%s ms", format_count(call->started_ns / MS).text);
    table_add_cell(table, "%s", name);
    table_add_cell(table, "%s", kind);
    table_add_cell(table, "%s", location);
    table_add_cell(table, "%s%s", get_dispatch_description(call->reason).rule,
                   is_racing_call(prediction, index) ? ", in a race" : "");
}

static void print_steps(FILE *out, const struct prediction *prediction)
{
    struct table *table = table_new("rrllll");
    table_add_row(table, (const char *[]){"#", "At", "Callback", "Kind", "Scheduled at", "Rule"});
    for (guint i = 0, count; i < prediction->run->calls->len; i += count) {
        count = count_identical_rows(prediction, i);
        add_step(table, prediction, i, count);
    }
    fputc('\n', out);
    table_finish(table, out);
}

static void print_races(FILE *out, const GArray *races)
{
    fputs(races->len ? "\nRaces\n" : "", out);
    for (guint i = 0; i < MIN(races->len, MAX_PRINTED_RACES); i++) {
        const struct race *race = &g_array_index(races, struct race, i);
        g_autofree char *first = format_call_name(&race->first);
        g_autofree char *second = format_call_name(&race->second);
        g_autofree char *condition = prediction_format_race_condition(race);
        g_autofree char *text =
            g_str_equal(first, second)
                ? g_strdup_printf("Two calls of %s swap order if %s.", first, condition)
                : g_strdup_printf("%s and %s: %s can come first if %s.", first, second, second,
                                  condition);
        print_list_item(out, text);
    }
    if (races->len > MAX_PRINTED_RACES)
        print_line(out, "  And %u more, which --json lists.", races->len - MAX_PRINTED_RACES);
}

static void print_undecided_reasons(FILE *out, const GArray *reasons)
{
    fputs(reasons->len ? "\nUndecided\n" : "", out);
    for (guint i = 0; i < reasons->len; i++) {
        const struct undecided_reason *reason = &g_array_index(reasons, struct undecided_reason, i);
        g_autofree char *message = prediction_format_undecided_reason(reason);
        g_autofree char *location =
            reason->site ? prediction_format_location(reason->site) : nullptr;
        g_autofree char *text =
            location ? g_strconcat(location, ": ", message, nullptr) : g_strdup(message);
        print_list_item(out, text);
    }
}

static void print_other_callbacks(FILE *out, const GPtrArray *names)
{
    g_autoptr(GString) text = g_string_new("Callbacks that run only in other orders:");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, " %s%c", (char *)names->pdata[i],
                               i + 1 < names->len ? ',' : '.');
    if (names->len) {
        fputc('\n', out);
        print_paragraph(out, text->str);
    }
}

/* Prints each dispatch reason once, with the index of the first call that has it. */
static void print_rules(FILE *out, const struct run *run)
{
    bool is_printed[DISPATCH_COUNT] = {};
    fputs(run->calls->len ? "\nRules\n" : "", out);
    for (guint i = 0; i < run->calls->len; i++) {
        enum dispatch_reason reason = run_get_call(run, i)->reason;
        if (is_printed[reason])
            continue;
        is_printed[reason] = true;
        g_autofree char *text =
            g_strdup_printf("#%u, %s: %s", i, get_dispatch_description(reason).rule,
                            get_dispatch_description(reason).text);
        print_list_item(out, text);
    }
}

void prediction_print_text(FILE *out, const char *path, const struct prediction *prediction)
{
    print_headline(out, path, prediction);
    print_steps(out, prediction);
    print_races(out, prediction->races);
    print_undecided_reasons(out, prediction->undecided_reasons);
    print_other_callbacks(out, prediction->other_callback_names);
    print_rules(out, prediction->run);
}
