#include "evaluation_format.h"

#include "analyzer/model/loop_profile.h"
#include "budget_result_format.h"
#include "reports/format/format.h"
#include "reports/format/summary_format.h"

static void add_rules(const struct budgets *budgets, struct diagnostic_report *report)
{
    static const char *const names[] = {BUDGET_NAMES};
    static const char *const descriptions[] = {
        [BUDGET_MAX_BLOCK] = "No callback blocks the loop for longer than its budget",
        [BUDGET_MAX_WAIT] = "No callback waits for longer than its budget",
        [BUDGET_FORBID] = "There is no finding of a forbidden kind",
        [BUDGET_ORDER] = "Callbacks start in the order asserted",
    };
    bool is_applied[BUDGET_KIND_COUNT] = {[BUDGET_MAX_BLOCK] = true,
                                          [BUDGET_ORDER] = budgets->orders->len > 0};
    for (guint i = 0; i < budgets->scopes->len; i++) {
        const struct budget_scope *scope = budgets->scopes->pdata[i];
        is_applied[BUDGET_MAX_WAIT] |= scope->waits->len > 0;
        is_applied[BUDGET_FORBID] |= scope->forbidden != 0;
    }
    for (int i = 0; i < BUDGET_KIND_COUNT; i++)
        if (is_applied[i])
            g_array_append_vals(report->rules, &(struct diagnostic_rule){names[i], descriptions[i]},
                                1);
}

static const char *get_display_name(const struct trace_loop *loop)
{
    return find_loop_profile(loop->kind)->display_name;
}

static char *format_trace_defect(const struct budget_evaluation *evaluation,
                                 enum trace_defect defect)
{
    const struct analysis *analysis = evaluation->analysis;
    switch (defect) {
    case DEFECT_NO_LOOP:
        return g_strdup(analysis->trace->loops->len
                            ? "saw no event loop but those of package managers and exempt processes"
                            : "the trace holds no event loop");
    case DEFECT_TRUNCATED:
        return g_strdup("the trace is truncated, so the rest of the run cannot be judged");
    case DEFECT_LOST_EVENTS:
        return g_strdup_printf(
            "%s of %s events were lost, which is too much to judge",
            format_count(analysis->lost_event_count).text,
            format_count(analysis->lost_event_count + analysis->event_count).text);
    default:
        return g_strdup_printf(
            "the io queue has a budget, but %s's I/O waits cannot be seen without "
            "eBPF; give the job those rights, or drop that budget",
            get_display_name(evaluation->loop_without_io_waits));
    }
}

static void report_unused_scope(const struct budgets *budgets, const struct budget_scope *scope,
                                struct diagnostic_report *report)
{
    static const char *const kinds[] = {SCOPE_NAMES};
    char *subject = g_strdup_printf("%s %s", kinds[scope->kind], scope->pattern);
    char *text =
        scope->exemption
            ? g_strdup_printf("unused exemption: [%s] exempted nothing in this run (%s)", subject,
                              scope->exemption)
            : g_strdup_printf("unused override: [%s] matched nothing in this run", subject);
    diagnostic_report_add(report, SEVERITY_WARNING, "unused",
                          create_config_message(budgets, scope->line, text))
        ->subject = subject;
}

static void add_caveats(const struct budget_evaluation *evaluation,
                        struct diagnostic_report *report)
{
    const struct analysis *analysis = evaluation->analysis;
    struct trace untruncated = *analysis->trace; /* defects have their own diagnostics */
    untruncated.is_truncated = false;
    g_auto(GStrv) caveats = format_caveats(
        &untruncated, evaluation->has_defect[DEFECT_LOST_EVENTS] ? 0 : analysis->lost_event_count);
    for (char **caveat = caveats; *caveat; caveat++)
        g_ptr_array_add(report->caveats, g_strdup(*caveat));
    if (evaluation->loop_without_io_waits && !evaluation->has_defect[DEFECT_NO_IO_WAITS])
        g_ptr_array_add(report->caveats,
                        g_strdup_printf("The wait budget does not cover %s's I/O callbacks, "
                                        "whose waits only eBPF can see.",
                                        get_display_name(evaluation->loop_without_io_waits)));
    if (analysis->excluded_ns >= analysis->threshold_ns)
        g_ptr_array_add(
            report->caveats,
            g_strdup_printf("Not held against the code: %s in which a loop was ready to "
                            "run but had no CPU.",
                            format_duration(analysis->excluded_ns).text));
}

static char *format_evaluation_headline(const struct budget_evaluation *evaluation,
                                        const struct diagnostic_report *report)
{
    const struct analysis *analysis = evaluation->analysis;
    GString *text = g_string_new(nullptr);
    uint64_t longest_ns = 0;
    for (guint i = 0; i < evaluation->results->len; i++)
        if (budget_results_get(evaluation->results, i)->rule == BUDGET_MAX_BLOCK)
            longest_ns = MAX(longest_ns, budget_results_get(evaluation->results, i)->value_ns);
    diagnostic_report_append_counts(text, report);
    append_count(text, analysis->call_count, "call", " on ");
    append_count(text, analysis->loops->len, "loop", "; the longest block was ");
    g_string_append_printf(text, "%s%s.", longest_ns ? "" : "under ",
                           format_duration(longest_ns ?: analysis->threshold_ns).text);
    return g_string_free(text, false);
}

void report_budget_evaluation(const struct budget_evaluation *evaluation,
                              struct diagnostic_report *report)
{
    add_rules(evaluation->budgets, report);
    for (guint i = 0; i < evaluation->results->len; i++)
        if (budget_results_get(evaluation->results, i)->status != BUDGET_STATUS_WITHIN)
            report_budget_result(evaluation, budget_results_get(evaluation->results, i), report);
    for (enum trace_defect defect = 0; defect < DEFECT_COUNT; defect++)
        if (evaluation->has_defect[defect])
            diagnostic_report_add(
                report, SEVERITY_INCONCLUSIVE, "evidence",
                (struct located_message){.text = format_trace_defect(evaluation, defect)});
    for (guint i = 0; i < evaluation->unused_scopes->len; i++)
        report_unused_scope(evaluation->budgets, evaluation->unused_scopes->pdata[i], report);
    add_caveats(evaluation, report);
    report->headline = format_evaluation_headline(evaluation, report);
}
