#include "diagnostic_report.h"

#include "reports/format/format.h"

static void located_message_clear(struct located_message *message)
{
    g_free(message->file);
    g_free(message->text);
}

static void diagnostic_free(struct diagnostic *diagnostic)
{
    located_message_clear(&diagnostic->message);
    g_free(diagnostic->subject);
    g_free(diagnostic->source_line);
    g_free(diagnostic->fingerprint);
    g_free(diagnostic->justification);
    g_array_unref(diagnostic->notes);
    g_free(diagnostic);
}

struct diagnostic_report *diagnostic_report_new(const char *tool)
{
    struct diagnostic_report report = {
        tool, nullptr, g_array_new(false, false, sizeof(struct diagnostic_rule)),
        g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free),
        g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&report, sizeof report);
}

void diagnostic_report_free(struct diagnostic_report *report)
{
    if (!report)
        return;
    g_free(report->headline);
    g_array_unref(report->rules);
    g_ptr_array_unref(report->diagnostics);
    g_ptr_array_unref(report->caveats);
    g_free(report);
}

struct diagnostic *diagnostic_report_add(struct diagnostic_report *report, enum severity severity,
                                         const char *rule, struct located_message message)
{
    struct diagnostic *diagnostic = g_new(struct diagnostic, 1);
    *diagnostic =
        (struct diagnostic){severity, rule, message,
                            .notes = g_array_new(false, false, sizeof(struct located_message))};
    g_array_set_clear_func(diagnostic->notes, (GDestroyNotify)located_message_clear);
    g_ptr_array_add(report->diagnostics, diagnostic);
    return diagnostic;
}

void diagnostic_add_note(struct diagnostic *diagnostic, struct located_message note)
{
    g_array_append_val(diagnostic->notes, note);
}

guint diagnostic_report_count(const struct diagnostic_report *report, enum severity severity)
{
    guint count = 0;
    for (guint i = 0; i < report->diagnostics->len; i++)
        count += ((const struct diagnostic *)report->diagnostics->pdata[i])->severity == severity;
    return count;
}

void diagnostic_report_append_counts(GString *text, const struct diagnostic_report *report)
{
    if (diagnostic_report_count(report, SEVERITY_ERROR))
        append_count(text, diagnostic_report_count(report, SEVERITY_ERROR), "error", ", ");
    if (diagnostic_report_count(report, SEVERITY_ALLOWED))
        g_string_append_printf(text, "%u allowed, ",
                               diagnostic_report_count(report, SEVERITY_ALLOWED));
}

const char *diagnostic_report_get_verdict(const struct diagnostic_report *report)
{
    if (diagnostic_report_count(report, SEVERITY_INCONCLUSIVE))
        return "NO VERDICT";
    return diagnostic_report_count(report, SEVERITY_ERROR) ? "FAILED" : "passed";
}
