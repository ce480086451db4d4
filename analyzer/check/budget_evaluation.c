#include "budget_evaluation.h"

#include "analyzer/model/percent.h"
#include "baseline.h"
#include "common/base/compare.h"
#include "common/trace/format_1.h"

enum {
    MAX_LOST_PERCENT = 1,
};

static bool *find_excluded_loops(const struct trace *trace, const struct budgets *budgets,
                                 GHashTable *used_scopes)
{
    bool *is_excluded = g_new(bool, trace->loops->len);
    for (guint i = 0; i < trace->loops->len; i++) {
        const struct budget_scope *scope =
            budgets_find_loop_scope(budgets, trace_get_loop(trace, i));
        is_excluded[i] = scope != nullptr;
        g_hash_table_add(used_scopes, (void *)scope);
    }
    return is_excluded;
}

static void record_used_overrides(const struct budgets *budgets, const struct frame *callback,
                                  const struct frame *cause_frame, GHashTable *used_scopes)
{
    g_autoptr(GPtrArray) scopes = budgets_find_scopes(budgets, callback, cause_frame);
    for (guint i = 0; i < scopes->len; i++)
        if (!((const struct budget_scope *)scopes->pdata[i])->exemption)
            g_hash_table_add(used_scopes, scopes->pdata[i]);
}

static void list_unused_scopes(struct budget_evaluation *evaluation, GHashTable *used_scopes)
{
    const struct budgets *budgets = evaluation->budgets;
    const GPtrArray *callbacks = evaluation->analysis->callbacks;
    for (guint i = 0; i < callbacks->len; i++)
        record_used_overrides(budgets, ((const struct callback *)callbacks->pdata[i])->frame,
                              nullptr, used_scopes);
    for (guint i = 0; i < evaluation->results->len; i++) {
        const struct budget_result *result = budget_results_get(evaluation->results, i);
        if (result->finding)
            record_used_overrides(budgets, result->finding->worst.callback_frame,
                                  result->finding->worst.cause_frame, used_scopes);
        if (result->status == BUDGET_STATUS_EXEMPT)
            g_hash_table_add(used_scopes, (void *)result->scope);
    }
    for (guint i = 1; i < budgets->scopes->len; i++)
        if (!g_hash_table_contains(used_scopes, budgets->scopes->pdata[i]))
            g_ptr_array_add(evaluation->unused_scopes, budgets->scopes->pdata[i]);
}

/* True above MAX_LOST_PERCENT, or if one gap could hide a block longer than `block_ns`. */
static bool has_lost_too_much(const struct analysis *analysis, uint64_t block_ns)
{
    for (guint i = 0; i < analysis->gap_markers.markers->len; i++)
        if (time_range_get_length(marker_list_get(&analysis->gap_markers, i)->range) > block_ns)
            return true;
    return analysis->lost_event_count >
           scale_by_percent(analysis->event_count + analysis->lost_event_count, MAX_LOST_PERCENT);
}

static bool has_budget_for_io(const struct budget_scope *scope)
{
    for (guint i = 0; i < scope->waits->len; i++)
        if (g_array_index(scope->waits, struct wait_budget, i).queue == QUEUE_IO)
            return true;
    return false;
}

/* With eBPF, the kernel reports the I/O waits that a loop does not record. */
static const struct trace_loop *find_loop_without_io_waits(const struct analysis *analysis)
{
    for (guint i = 0; analysis->trace->is_in_process && i < analysis->loops->len; i++) {
        const struct trace_loop *loop = analysis_get_loop(analysis, i)->loop;
        if (!(loop->recorded_queues & 1U << QUEUE_IO))
            return loop;
    }
    return nullptr;
}

static void find_defects(struct budget_evaluation *evaluation)
{
    const struct analysis *analysis = evaluation->analysis;
    const struct budget_scope *global_scope = evaluation->budgets->scopes->pdata[0];
    if (global_scope->waits->len > 0)
        evaluation->loop_without_io_waits = find_loop_without_io_waits(analysis);
    evaluation->has_defect[DEFECT_NO_LOOP] = analysis->loops->len == 0;
    evaluation->has_defect[DEFECT_TRUNCATED] = analysis->trace->is_truncated;
    evaluation->has_defect[DEFECT_LOST_EVENTS] =
        has_lost_too_much(analysis, budgets_get_min_block_ns(evaluation->budgets));
    evaluation->has_defect[DEFECT_NO_IO_WAITS] =
        evaluation->loop_without_io_waits && has_budget_for_io(global_scope);
}

static int compare_by_severity(const void *a, const void *b)
{
    static const uint8_t status_ranks[] = {
        [BUDGET_STATUS_FAILS] = 0,  [BUDGET_STATUS_UNDECIDED] = 1, [BUDGET_STATUS_KNOWN] = 2,
        [BUDGET_STATUS_EXEMPT] = 3, [BUDGET_STATUS_WITHIN] = 4,
    };
    static const uint8_t rule_ranks[BUDGET_KIND_COUNT] = {
        [BUDGET_MAX_BLOCK] = 0,
        [BUDGET_MAX_WAIT] = 1,
        [BUDGET_FORBID] = 2,
        [BUDGET_ORDER] = 3,
    };
    const struct budget_result *first = a;
    const struct budget_result *second = b;
    int order = compare_ascending(status_ranks[first->status], status_ranks[second->status]);
    order = order ? order : compare_ascending(rule_ranks[first->rule], rule_ranks[second->rule]);
    return order ? order : compare_descending(first->value_ns, second->value_ns);
}

struct budget_evaluation *budget_evaluation_new(const struct trace *trace,
                                                const struct budgets *budgets,
                                                struct analysis_options options, GError **error)
{
    g_autoptr(GHashTable) used_scopes = g_hash_table_new(nullptr, nullptr);
    g_autofree bool *is_excluded = find_excluded_loops(trace, budgets, used_scopes);
    g_autoptr(budget_evaluation_t) evaluation = g_new(struct budget_evaluation, 1);
    options.threshold_ns = MIN(options.threshold_ns, budgets_get_min_block_ns(budgets));
    options.uses_adjusted_clock = true;
    options.is_loop_excluded = is_excluded;
    *evaluation = (struct budget_evaluation){budgets, analyse_trace(trace, &options, error),
                                             .unused_scopes = g_ptr_array_new()};
    if (!evaluation->analysis ||
        !(evaluation->results = budget_results_compute(evaluation->analysis, budgets, error)))
        return nullptr;
    g_array_sort(evaluation->results, compare_by_severity);
    list_unused_scopes(evaluation, used_scopes);
    find_defects(evaluation);
    return g_steal_pointer(&evaluation);
}

void budget_evaluation_free(struct budget_evaluation *evaluation)
{
    if (!evaluation)
        return;
    g_clear_pointer(&evaluation->results, g_array_unref);
    g_ptr_array_unref(evaluation->unused_scopes);
    analysis_free(evaluation->analysis);
    g_free(evaluation);
}

/* A reaction in a baseline of format 1 has no name, so any microtask may be the same callback. */
static const struct baseline_entry *find_baseline_entry(struct baseline *baseline,
                                                        const struct trace *baseline_trace,
                                                        const struct budget_result *result)
{
    const struct baseline_entry *entry = baseline_match(baseline, &result->match_key);
    const struct callback *callback =
        result->callback ?: (result->finding ? result->finding->worst.callback : nullptr);
    if (entry || baseline_trace->format_version != 1 || !callback ||
        callback->queue != QUEUE_MICROTASK)
        return entry;
    return baseline_match(baseline,
                          &(struct match_key){result->match_key.category, FORMAT_1_REACTION_NAME,
                                              "", result->match_key.cause_functions});
}

void budget_evaluation_apply_baseline(struct budget_evaluation *evaluation,
                                      const struct budget_evaluation *earlier)
{
    g_autoptr(baseline_t) baseline = baseline_new(evaluation->analysis);
    for (guint i = 0; i < earlier->results->len; i++) {
        const struct budget_result *old = budget_results_get(earlier->results, i);
        if (old->value_ns)
            baseline_add(baseline, &old->match_key, old->value_ns, old);
    }
    for (guint i = 0; i < evaluation->results->len; i++) {
        struct budget_result *result = budget_results_get(evaluation->results, i);
        bool is_over =
            (result->status == BUDGET_STATUS_FAILS || result->status == BUDGET_STATUS_UNDECIDED) &&
            result->value_ns;
        const struct baseline_entry *old =
            is_over ? find_baseline_entry(baseline, earlier->analysis->trace, result) : nullptr;
        result->baseline_ns = old ? old->size_ns : 0;
        if (old && !is_significantly_larger(result->value_ns, old->size_ns, STALL_MARGIN_NS))
            result->status = BUDGET_STATUS_KNOWN;
    }
    g_array_sort(evaluation->results, compare_by_severity);
    evaluation->has_baseline = true;
}
