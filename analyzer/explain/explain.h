/* The answer to "why was A late?", or to "why did A run before B?". */
#pragma once

#include "order.h"
#include "wait_breakdown.h"

struct explanation {
    int call_count;                       /* 1 or 2 */
    struct call_match calls[2];           /* in the order that they ran */
    bool is_reversed;                     /* from the order in which they were named */
    struct wait_breakdown wait_breakdown; /* of the first, if it was late */
    struct order_explanation order;       /* if there are two */
    uint64_t start_ns;                    /* of the trace's first loop */
    uint64_t lost_event_count;            /* of the whole trace */
};

/* names[1] may be NULL. */
[[nodiscard]] bool explain_calls(const struct trace *trace, const char *const names[2],
                                 struct explanation *explanation, GError **error);
