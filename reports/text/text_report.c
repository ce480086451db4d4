#include "text_report.h"

#include "analyzer/model/finding_stack.h"
#include "analyzer/model/function_identity.h"
#include "reports/format/finding_facts.h"
#include "reports/format/finding_format.h"
#include "reports/format/summary_format.h"
#include "reports/format/text_output.h"

enum {
    MAX_FINDINGS = 10,
    MAX_DELAYED_CALLBACKS = 5,
    MAX_FRAMES = 6,
};

void text_print_omitted_count(FILE *out, const char *indent, guint count, guint shown_count,
                              const char *plural_noun)
{
    if (count > shown_count)
        print_line(out, "%s... and %s more %s; --json has all of them.", indent,
                   format_count(count - shown_count).text, plural_noun);
}

static void print_fact(FILE *out, const char *label, const char *text)
{
    print_line(out, "   %-8s  %s", label, text);
}

/* Counts the consecutive frames that equal frames[first], as in a recursion. */
static guint count_repeats(const GPtrArray *frames, guint first)
{
    guint end = first + 1;
    while (end < frames->len && frames_share_function(frames->pdata[end], frames->pdata[first]) &&
           frames_compare_lines(frames->pdata[end], frames->pdata[first]) == 0)
        end++;
    return end - first;
}

static void print_stack(FILE *out, const struct trace *trace, const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_user_stack(trace, finding);
    guint index = 0;
    for (int line_count = 0; index < frames->len && line_count < MAX_FRAMES; line_count++) {
        const struct frame *frame = frames->pdata[index];
        guint repeat_count = count_repeats(frames, index);
        g_autofree char *location = format_short_location(frame);
        g_autofree char *depth =
            repeat_count > 1 ? g_strdup_printf(" (%u deep)", repeat_count) : nullptr;
        const char *text = get_finding_frame_text(trace, finding, frame);
        print_line(out, "   %s%s%s  %s%s%s", index ? "  from " : "", frame_get_label(frame),
                   depth ? depth : "", location, text ? "    " : "", text ? text : "");
        index += repeat_count;
    }
    text_print_omitted_count(out, "     ", frames->len, index, "frames");
}

void text_print_finding_details(FILE *out, const struct analysis *analysis,
                                const struct finding *finding)
{
    g_auto(GStrv) facts = format_finding_facts(analysis, finding);
    print_stack(out, analysis->trace, finding);
    for (char **fact = facts; *fact; fact += 2)
        print_fact(out, fact[0], fact[1]);
    for (guint i = 0; i < MIN(finding->delayed_callbacks->len, MAX_DELAYED_CALLBACKS); i++) {
        g_autofree char *delayed = format_delayed_callback(finding->delayed_callbacks->pdata[i]);
        print_fact(out, "Delayed", delayed);
    }
    text_print_omitted_count(out, "   ", finding->delayed_callbacks->len, MAX_DELAYED_CALLBACKS,
                             "callbacks");
    print_fact(out, "Try", get_finding_advice(finding));
}

static void print_finding(FILE *out, const struct analysis *analysis, const struct finding *finding)
{
    g_autofree char *duration = format_finding_duration(finding);
    g_autofree char *summary = format_finding_summary(finding);
    print_line(out, "%-2u %s   %s: %s", finding->index + 1, duration,
               get_finding_kind_name(finding->worst.kind), summary);
    text_print_finding_details(out, analysis, finding);
}

void text_print_findings(FILE *out, const struct analysis *analysis)
{
    g_autofree char *headline = format_headline(analysis);
    g_auto(GStrv) caveats = format_caveats(analysis->trace, analysis->lost_event_count);
    print_line(out, "%s", headline);
    for (char **caveat = caveats; *caveat; caveat++)
        print_line(out, "%s", *caveat);
    for (guint i = 0; i < MIN(analysis->findings->len, MAX_FINDINGS); i++) {
        fputc('\n', out);
        print_finding(out, analysis, analysis->findings->pdata[i]);
    }
    text_print_omitted_count(out, "", analysis->findings->len, MAX_FINDINGS, "findings");
}
