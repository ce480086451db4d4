/*
 * A call's three events for LTTng-UST, with only the fields needed to correlate them and name the
 * callback. LTTng includes this file several times.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER chain
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/bench/programs/chain_lttng.h"

#if !defined(CHAIN_LTTNG_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CHAIN_LTTNG_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(chain, enqueue,
    LTTNG_UST_TP_ARGS(uint32_t, id, uint8_t, queue, uintptr_t, function),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, id, id)
                        lttng_ust_field_integer(uint8_t, queue, queue)
                        lttng_ust_field_integer_hex(uintptr_t, function, function)))

LTTNG_UST_TRACEPOINT_EVENT(chain, dequeue,
    LTTNG_UST_TP_ARGS(uint32_t, id),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, id, id)))

LTTNG_UST_TRACEPOINT_EVENT(chain, complete,
    LTTNG_UST_TP_ARGS(uint32_t, id),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, id, id)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
