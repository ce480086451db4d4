/* All the calls of a trace, from all its loops, in the order that they started. */
#pragma once

#include "reader.h"

/* Returns false to stop early. */
typedef bool (*call_visitor)(uint32_t loop, const struct call *call, void *data);

/* Adds the number of lost events to `*lost_event_count`. */
[[nodiscard]] bool visit_calls_in_start_order(const struct trace *trace, call_visitor visit,
                                              void *data, uint64_t *lost_event_count,
                                              GError **error);

/* Returns the trace-wide id of call `number` of `loop`, or 0 if `number` is 0. */
static inline uint64_t compute_call_id(const struct trace *trace, uint32_t loop, uint64_t number)
{
    return number ? (number - 1) * trace->loops->len + loop + 1 : 0;
}
