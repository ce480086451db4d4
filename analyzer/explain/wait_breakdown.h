/* The breakdown of one call's wait by cause. */
#pragma once

#include "analyzer/model/findings.h"
#include "call_lookup.h"
#include "common/base/clock.h"

enum {
    MAX_BLOCKERS = 5,
};

/* The calls of one callback that ran during the wait. */
struct blocker {
    uint64_t call_count;
    uint64_t total_ns; /* excludes runnable, throttled and stopped time */
    struct call longest;
    uint64_t longest_ns;
    /* Of `longest`, during the wait. Its `stack` is 0 if no sample was taken. */
    struct diagnosis diagnosis;
};

struct wait_breakdown {
    struct blocker blockers[MAX_BLOCKERS]; /* the largest first */
    int blocker_count;
    uint64_t other_calls_ns;
    uint64_t runnable_ns;
    uint64_t throttled_ns;
    uint64_t stopped_ns;
    uint64_t remainder_ns; /* polling, or between calls */
};

/* Timers have millisecond resolution, so the loop may oversleep by 1 ms. */
constexpr uint64_t MIN_LATE_WAIT_NS = 2 * MS;

static inline bool call_was_late(const struct call *call)
{
    return call_get_wait_ns(call) >= MIN_LATE_WAIT_NS;
}

[[nodiscard]] bool wait_breakdown_compute(const struct trace *trace, const struct call_match *match,
                                          struct wait_breakdown *breakdown, GError **error);
