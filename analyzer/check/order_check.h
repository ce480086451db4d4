/*
 * Checks "A always starts before B". The first call of B must follow a call of A, on any loop. If
 * both run repeatedly on one loop, the nth call of B must follow the nth call of A.
 */
#pragma once

#include "analyzer/pipeline/analysis.h"
#include "budgets.h"

struct order_result {
    const struct frame *first; /* each NULL if it never ran */
    const struct frame *second;
    uint64_t violation_ordinal; /* the smallest n that fails; 0 if none does */
    uint64_t early_by_ns;       /* how long before A's call B's started; 0 if A never ran */
};

/* Fills in a result for each rule, from the loops that the analysis covers. */
[[nodiscard]] bool order_check_rules(const struct analysis *analysis, const GArray *rules,
                                     struct order_result *results, GError **error);
