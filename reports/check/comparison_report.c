#include "comparison_report.h"

#include "reports/format/finding_format.h"
#include "reports/format/summary_format.h"
#include "reports/format/table.h"
#include "reports/format/text_output.h"

enum {
    MAX_ROWS = 30,
};

static const char *const change_names[] = {CHANGE_NAMES};

/* Returns the number of rows to print. */
static guint print_heading(FILE *out, const char *title, guint count)
{
    fputc('\n', out);
    if (count > MAX_ROWS)
        print_line(out, "%s: the first %d of %s changes; --json has all of them.", title, MAX_ROWS,
                   format_count(count).text);
    else
        print_line(out, "%s:%s", title, count ? "" : " no change.");
    return MIN(count, MAX_ROWS);
}

static struct short_string format_worst_duration(const struct finding *finding)
{
    return finding ? format_duration(finding->worst.length_ns) : (struct short_string){"-"};
}

static void print_findings(FILE *out, const GArray *changes)
{
    struct table *table = table_new("lllrlr");
    for (guint i = 0, row_count = print_heading(out, "Findings", changes->len); i < row_count;
         i++) {
        const struct finding_change *change = &g_array_index(changes, struct finding_change, i);
        const struct finding *finding = change->new ?: change->old;
        g_autofree char *location = finding->worst.cause_frame
                                        ? format_frame(finding->worst.cause_frame)
                                        : g_strdup(get_finding_cause_name(finding));
        table_add_cell(table, "  %s", change_names[change->kind]);
        table_add_cell(table, "%s", get_finding_kind_name(finding->worst.kind));
        table_add_cell(table, "%s", location);
        table_add_cell(table, "%s", format_worst_duration(change->old).text);
        table_add_cell(table, "->");
        table_add_cell(table, "%s", format_worst_duration(change->new).text);
    }
    table_finish(table, out);
}

static const struct histogram *get_histogram(const struct callback *callback, bool is_wait)
{
    static const struct histogram empty;
    return !callback ? &empty : is_wait ? &callback->times.wait : &callback->times.run;
}

static void add_row(struct table *table, const struct callback_change *change, bool is_wait)
{
    static const unsigned percents[] = {50, 99, 100};
    const struct callback *callback = change->new ?: change->old;
    const struct histogram *old = get_histogram(change->old, is_wait);
    const struct histogram *new = get_histogram(change->new, is_wait);
    table_add_cell(table, "  %s", change_names[is_wait ? change->wait : change->run]);
    g_autofree char *name = format_callback(callback);
    table_add_cell(table, "%s", name);
    table_add_cell(table, "%s -> %s", format_count(old->count).text, format_count(new->count).text);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        table_add_cell(table, "%s -> %s", format_percentile(old, percents[i]).text,
                       format_percentile(new, percents[i]).text);
}

/* A callback that is in only one trace is listed once, in the run time table. */
static GPtrArray *select_rows(const GArray *changes, bool is_wait)
{
    static const enum change_kind listed_kinds[] = {CHANGE_NEW, CHANGE_WORSE, CHANGE_BETTER,
                                                    CHANGE_GONE};
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(listed_kinds); i++) {
        for (guint j = 0; j < changes->len; j++) {
            struct callback_change *change = &g_array_index(changes, struct callback_change, j);
            if (is_wait ? change->wait == listed_kinds[i] && change->old && change->new
                        : change->run == listed_kinds[i])
                g_ptr_array_add(rows, change);
        }
    }
    return rows;
}

static void print_times(FILE *out, const GArray *changes, bool is_wait)
{
    g_autoptr(GPtrArray) rows = select_rows(changes, is_wait);
    struct table *table = table_new("llllll");
    guint count = print_heading(out, is_wait ? "Wait" : "Run time", rows->len);
    if (count)
        table_add_row(table, (const char *[]){"", "callback", "calls", "p50", "p99", "max"});
    for (guint i = 0; i < count; i++)
        add_row(table, rows->pdata[i], is_wait);
    table_finish(table, out);
}

static char *format_nth_call(const struct nth_call *call)
{
    g_autofree char *ordinal =
        call->ordinal > 1 ? g_strdup_printf(", call %u", call->ordinal) : g_strdup("");
    return g_strdup_printf("%s (%s%s)", frame_get_label(call->frame), get_queue_name(call->queue),
                           ordinal);
}

static void print_order(FILE *out, const GArray *changes)
{
    for (guint i = 0, row_count = print_heading(out, "Order", changes->len); i < row_count; i++) {
        const struct order_change *change = &g_array_index(changes, struct order_change, i);
        g_autofree char *first = format_nth_call(&change->first);
        g_autofree char *second = format_nth_call(&change->second);
        print_line(out, "  %s now starts before %s", first, second);
    }
}

static void print_trace_summary(FILE *out, const char *label, const struct analysis *analysis)
{
    g_autofree char *headline = format_headline(analysis);
    g_auto(GStrv) caveats = format_caveats(analysis->trace, analysis->lost_event_count);
    print_line(out, "%s  %s", label, headline);
    for (char **caveat = caveats; *caveat; caveat++)
        print_line(out, "     %s", *caveat);
}

void comparison_print_text(FILE *out, const struct comparison *comparison)
{
    print_trace_summary(out, "Old", comparison->old);
    print_trace_summary(out, "New", comparison->new);
    print_findings(out, comparison->findings);
    print_times(out, comparison->callbacks, true);
    print_times(out, comparison->callbacks, false);
    print_order(out, comparison->order);
}
