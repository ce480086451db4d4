#include "fuzz.h"

#include "common/base/clock.h"
#include "reports/check/comparison_report.h"
#include "reports/check/evaluation_format.h"
#include "reports/export/folded.h"
#include "reports/export/perfetto.h"
#include "reports/html/html.h"
#include "reports/json/call_lines.h"
#include "reports/json/json_report.h"
#include "reports/text/text_report.h"
#include "reports/text/text_tables.h"

#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_write_file(const void *data, size_t size)
{
    static char path[32];
    static int fd;
    if (!*path)
        sprintf(path, "/proc/self/fd/%d", fd = memfd_create("input", 0));
    g_assert(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    return path;
}

static void print_files(FILE *out, const struct analysis *analysis, const struct time_range *window)
{
    g_autoptr(timeline_selection_t) selection = html_select_timeline(analysis, window, nullptr);
    g_assert(selection && html_print(out, selection, nullptr));
    g_assert(perfetto_print(out, analysis, window ? *window : TIME_RANGE_ALL, nullptr));
    g_assert(folded_print(out, analysis, window ? *window : TIME_RANGE_ALL, nullptr));
}

static void print_report(FILE *out, const struct analysis *analysis)
{
    uint64_t third_ns = (analysis->end_ns - analysis->start_ns) / 3;
    struct time_range middle = {analysis->start_ns + third_ns, analysis->end_ns - third_ns + 1};
    text_print_findings(out, analysis);
    text_print_tables(out, analysis);
    json_print_report(out, analysis);
    print_files(out, analysis, analysis->event_count % 2 ? &middle : nullptr);
    g_assert(json_print_calls(out, analysis->trace, &(uint64_t){}, nullptr));
}

static void print_check(FILE *out, const struct analysis *analysis, const char *first,
                        const char *second)
{
    g_autoptr(budgets_t) budgets = budgets_new();
    g_autoptr(diagnostic_report_t) diagnostics = diagnostic_report_new("check");
    struct order_budget rule = {g_strdup(first), g_strdup(second)};
    g_array_append_val(budgets->orders, rule);
    budget_scope_set_wait(budgets->scopes->pdata[0], (struct wait_budget){QUEUE_COUNT, 99, 5 * MS});
    g_autoptr(budget_evaluation_t) evaluation = budget_evaluation_new(
        analysis->trace, budgets, (struct analysis_options){20 * MS}, nullptr);
    if (!evaluation)
        return;
    report_budget_evaluation(evaluation, diagnostics);
    diagnostic_report_print_text(out, diagnostics);
    diagnostic_report_print_junit(out, diagnostics);
    diagnostic_report_print_sarif(out, diagnostics);
    diagnostic_report_print_markdown(out, diagnostics);

    g_autoptr(comparison_t) comparison = compare_analyses(analysis, evaluation->analysis, nullptr);
    comparison_print_text(out, comparison);
    comparison_print_json(out, comparison);
}

static const char *get_callback_name(const struct analysis *analysis, guint rank)
{
    const GPtrArray *all = analysis->callbacks;
    return rank < all->len ? ((const struct callback *)all->pdata[rank])->frame->function : "#1";
}

bool fuzz_run_reports(const char *path)
{
    static FILE *out;
    out = out ?: fopen("/dev/null", "w");
    g_autoptr(trace_t) trace = trace_open(path, nullptr);
    g_autoptr(analysis_t) analysis =
        trace ? analyse_trace(trace, &(struct analysis_options){20 * MS}, nullptr) : nullptr;
    if (!analysis)
        return false;
    const char *first = get_callback_name(analysis, 0);
    const char *second = get_callback_name(analysis, 1 + analysis->call_count % 4);
    print_report(out, analysis);
    fuzz_explain(out, trace, second, nullptr);
    fuzz_explain(out, trace, first, second);
    print_check(out, analysis, first, second);
    return true;
}
