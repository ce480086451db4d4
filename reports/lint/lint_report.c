#include "lint_report.h"

#include "lint_caveats.h"
#include "lint_findings.h"
#include "lint_input_problems.h"
#include "lint_rules.h"
#include "reports/format/format.h"

static guint count_confirmed_paths(const struct lint *lint)
{
    guint confirmed_count = 0;
    for (guint i = 0; i < lint->paths->len; i++)
        confirmed_count += lint_get_path(lint, i)->measured.count > 0;
    return confirmed_count;
}

static char *format_lint_headline(const struct lint *lint, const struct diagnostic_report *report)
{
    GString *text = g_string_new(nullptr);
    guint analysed_count = call_graph_count_analysed_sources(lint->graph);
    guint failed_count = lint->graph->sources->len - analysed_count;
    diagnostic_report_append_counts(text, report);
    append_count(text, call_graph_count_callbacks(lint->graph), "callback", " in ");
    append_count(text, analysed_count, "file", failed_count ? "; " : "");
    if (failed_count)
        append_count(text, failed_count, "file", " not analysed");
    if (lint->has_trace)
        g_string_append_printf(text, "; the trace confirms %u", count_confirmed_paths(lint));
    return g_string_free(g_string_append_c(text, '.'), false);
}

struct diagnostic_report *lint_create_report(const struct lint *lint, const char *root)
{
    struct diagnostic_report *report = diagnostic_report_new("loopscope lint");
    lint_describe_rules(report);
    lint_describe_findings(lint, root, report);
    lint_describe_input_problems(lint, root, report);
    lint_describe_caveats(lint->graph, root, report);
    report->headline = format_lint_headline(lint, report);
    return report;
}
