/* The reason for which a loop dispatched each of its recorded calls. */
#pragma once

#include "analyzer/model/order_rules.h"
#include "spans.h"

/*
 * Returns an enum dispatch_reason for each call. The caller frees the array. `calls` holds struct
 * call in start order, and `iterations` struct time_range in time order.
 */
uint8_t *replay_compute_dispatch_reasons(const struct trace_loop *loop, const GArray *calls,
                                         const GArray *iterations);
