/* Compares each value of an analysis with the budget that applies to it. */
#pragma once

#include "match_key.h"
#include "order_check.h"

enum budget_kind {
    BUDGET_MAX_BLOCK,
    BUDGET_MAX_WAIT,
    BUDGET_FORBID,
    BUDGET_ORDER,
    BUDGET_KIND_COUNT,
};
#define BUDGET_NAMES "max-block", "max-wait", "forbid", "order"

/* The result of one comparison. */
enum budget_status {
    BUDGET_STATUS_FAILS,
    BUDGET_STATUS_UNDECIDED, /* the trace lacks the data */
    BUDGET_STATUS_KNOWN,     /* over, but no worse than in the baseline */
    BUDGET_STATUS_EXEMPT,
    BUDGET_STATUS_WITHIN,
};

struct budget_result {
    enum budget_kind rule;
    enum budget_status status;
    struct match_key match_key;
    uint64_t value_ns;
    uint64_t limit_ns;
    uint64_t baseline_ns;             /* 0 if the baseline has no matching result */
    const struct budget_scope *scope; /* that sets the limit, or exempts it */
    const struct finding *finding;    /* for a wait, its largest cause; may be NULL */

    /* Of a wait */
    const struct callback *callback; /* for a whole queue, the one that waited longest */
    unsigned percent;
    uint64_t call_count;
    bool is_queue_aggregate;

    /* Of an order */
    const struct order_budget *order;
    struct order_result order_result;
};

/* Returns an array of struct budget_result that points into both arguments, or NULL on an error. */
GArray *budget_results_compute(const struct analysis *analysis, const struct budgets *budgets,
                               GError **error);

static inline struct budget_result *budget_results_get(const GArray *results, guint index)
{
    return &g_array_index(results, struct budget_result, index);
}
