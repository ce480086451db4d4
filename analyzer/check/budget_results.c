#include "budget_results.h"

/* The merged waits of a queue's callbacks that have no budget of their own. */
struct queue_waits {
    struct call_times times;
    const struct callback *worst;
};

static const char *const rule_names[] = {BUDGET_NAMES};

static const struct budget_scope *find_exemption(const GPtrArray *scopes)
{
    for (guint i = scopes->len; i-- > 0;)
        if (((const struct budget_scope *)scopes->pdata[i])->exemption)
            return scopes->pdata[i];
    return nullptr;
}

static void add_result(GArray *results, struct budget_result result,
                       const struct budget_scope *exemption)
{
    if (result.value_ns <= result.limit_ns) {
        result.status = BUDGET_STATUS_WITHIN;
    } else if (exemption) {
        result.status = BUDGET_STATUS_EXEMPT;
        result.scope = exemption;
    }
    g_array_append_val(results, result);
}

static void evaluate_finding(GArray *results, const struct budgets *budgets,
                             const struct finding *finding)
{
    const struct diagnosis *worst = &finding->worst;
    g_autoptr(GPtrArray) scopes =
        budgets_find_scopes(budgets, worst->callback_frame, worst->cause_frame);
    struct budget_result block = {BUDGET_MAX_BLOCK, .value_ns = worst->length_ns,
                                  .finding = finding};
    struct budget_result forbid = {BUDGET_FORBID, .value_ns = MAX(worst->length_ns, 1),
                                   .finding = finding};
    for (guint i = 0; i < scopes->len; i++) {
        const struct budget_scope *scope = scopes->pdata[i];
        block.scope = scope->max_block_ns ? scope : block.scope;
        block.limit_ns = scope->max_block_ns ?: block.limit_ns;
        forbid.scope = scope->sets_forbidden ? scope : forbid.scope;
    }
    if (finding_kind_is_block(finding->worst.kind)) {
        block.match_key = match_key_create_for_finding(rule_names[BUDGET_MAX_BLOCK], finding);
        add_result(results, block, find_exemption(scopes));
    }
    if (forbid.scope && forbid.scope->forbidden & 1U << worst->kind) {
        g_autofree char *category =
            g_strdup_printf("%s %d", rule_names[BUDGET_FORBID], worst->kind);
        forbid.match_key = match_key_create_for_finding(category, finding);
        add_result(results, forbid, find_exemption(scopes));
    }
}

/* The caller sets `result.callback`, `result.percent` and `result.scope`. */
static void evaluate_waits(GArray *results, struct budget_result result,
                           const struct call_times *times, const struct budget_scope *exemption)
{
    enum queue queue = result.callback->queue;
    g_autofree char *category = g_strdup_printf("%s %d %u %d", rule_names[BUDGET_MAX_WAIT], queue,
                                                result.percent, result.is_queue_aggregate);
    result.rule = BUDGET_MAX_WAIT;
    result.match_key = match_key_create_for_frame(
        category, result.is_queue_aggregate ? nullptr : result.callback->frame);
    result.value_ns = histogram_get_percentile(&times->wait, result.percent);
    result.limit_ns = budget_scope_find_wait(result.scope, queue, result.percent)->limit_ns;
    result.call_count = times->wait.count;
    if (call_times_is_bound(times, result.percent) && times->largest_bound_ns > result.limit_ns)
        result.status = BUDGET_STATUS_UNDECIDED;
    add_result(results, result, exemption);
}

static void evaluate_callback(GArray *results, const struct budgets *budgets,
                              const struct callback *callback, unsigned percent,
                              struct queue_waits *queue_waits)
{
    g_autoptr(GPtrArray) scopes = budgets_find_scopes(budgets, callback->frame, nullptr);
    struct budget_result result = {.callback = callback, .percent = percent};
    for (guint i = 0; i < scopes->len; i++)
        if (budget_scope_find_wait(scopes->pdata[i], callback->queue, percent))
            result.scope = scopes->pdata[i];
    if (!result.scope)
        return;
    if (percent == MAX_PERCENTILE || result.scope->kind != SCOPE_ALL || find_exemption(scopes)) {
        evaluate_waits(results, result, &callback->times, find_exemption(scopes));
        return;
    }
    call_times_merge(&queue_waits->times, &callback->times);
    if (!queue_waits->worst || callback->times.wait.max_ns > queue_waits->worst->times.wait.max_ns)
        queue_waits->worst = callback;
}

static void evaluate_percentile(GArray *results, const struct analysis *analysis,
                                const struct budgets *budgets, unsigned percent)
{
    struct queue_waits waits_by_queue[QUEUE_COUNT] = {};
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        if (callback->queue != QUEUE_MAIN && callback->times.wait.count)
            evaluate_callback(results, budgets, callback, percent,
                              &waits_by_queue[callback->queue]);
    }
    for (struct queue_waits *queue_waits = waits_by_queue;
         queue_waits < waits_by_queue + QUEUE_COUNT; queue_waits++) {
        struct budget_result result = {.scope = budgets->scopes->pdata[0],
                                       .callback = queue_waits->worst,
                                       .percent = percent,
                                       .is_queue_aggregate = true};
        if (queue_waits->worst)
            evaluate_waits(results, result, &queue_waits->times, nullptr);
        call_times_clear(&queue_waits->times);
    }
}

static bool has_percentile(const struct budgets *budgets, unsigned percent)
{
    for (guint i = 0; i < budgets->scopes->len; i++)
        for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
            if (budget_scope_find_wait(budgets->scopes->pdata[i], queue, percent))
                return true;
    return false;
}

static const struct finding *find_cause(const struct analysis *analysis,
                                        const struct callback *callback)
{
    const struct finding *cause = nullptr;
    uint64_t longest_ns = 0;
    for (guint i = 0; i < analysis->findings->len; i++) {
        const struct finding *finding = analysis->findings->pdata[i];
        const struct delayed_callback *delayed =
            g_hash_table_lookup(finding->delayed_by_callback, callback);
        if (delayed && finding_kind_is_block(finding->worst.kind) &&
            delayed->delay.worst_ns > longest_ns) {
            longest_ns = delayed->delay.worst_ns;
            cause = finding;
        }
    }
    return cause;
}

static void evaluate_all_waits(GArray *results, const struct analysis *analysis,
                               const struct budgets *budgets)
{
    guint first = results->len;
    for (unsigned percent = MAX_PERCENTILE; percent > 0; percent--)
        if (has_percentile(budgets, percent))
            evaluate_percentile(results, analysis, budgets, percent);
    for (guint i = first; i < results->len; i++)
        if (budget_results_get(results, i)->status != BUDGET_STATUS_WITHIN)
            budget_results_get(results, i)->finding =
                find_cause(analysis, budget_results_get(results, i)->callback);
}

/* A rule whose second callback never ran is undecided: the name is probably misspelt. */
static bool evaluate_orders(GArray *results, const struct analysis *analysis, const GArray *rules,
                            GError **error)
{
    g_autofree struct order_result *order_results = g_new0(struct order_result, rules->len);
    if (!order_check_rules(analysis, rules, order_results, error))
        return false;
    for (guint i = 0; i < rules->len; i++) {
        const struct order_budget *rule = &g_array_index(rules, struct order_budget, i);
        g_autofree char *category =
            g_strjoin("\n", rule_names[BUDGET_ORDER], rule->first, rule->second, nullptr);
        struct budget_result result = {BUDGET_ORDER,
                                       order_results[i].violation_ordinal ? BUDGET_STATUS_FAILS
                                                                          : BUDGET_STATUS_WITHIN,
                                       match_key_create_for_frame(category, nullptr),
                                       order_results[i].violation_ordinal != 0,
                                       .order = rule,
                                       .order_result = order_results[i]};
        if (!order_results[i].second ||
            analysis->lost_event_count > analysis->trace->lost_kernel_events)
            result.status = BUDGET_STATUS_UNDECIDED;
        g_array_append_val(results, result);
    }
    return true;
}

static void clear_result(struct budget_result *result)
{
    match_key_clear(&result->match_key);
}

GArray *budget_results_compute(const struct analysis *analysis, const struct budgets *budgets,
                               GError **error)
{
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(struct budget_result));
    g_array_set_clear_func(results, (GDestroyNotify)clear_result);
    for (guint i = 0; i < analysis->findings->len; i++)
        evaluate_finding(results, budgets, analysis->findings->pdata[i]);
    evaluate_all_waits(results, analysis, budgets);
    return evaluate_orders(results, analysis, budgets->orders, error) ? g_steal_pointer(&results)
                                                                      : nullptr;
}
