/* The callbacks that start in another order in one trace than in an earlier one. */
#pragma once

#include "common/trace/reader.h"

struct nth_call {
    const struct frame *frame; /* in the later trace */
    enum queue queue;
    uint32_t ordinal; /* from 1 */
};

/* `first` now starts before `second`, and did not. */
struct order_change {
    struct nth_call first;
    struct nth_call second;
};

/* Returns a minimal array of struct order_change, or NULL on an error. */
GArray *order_changes_find(const struct trace *old, const struct trace *new, GError **error);
