/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The phases, queues and I/O sources of an event loop. Batches and traces store these values. */
#pragma once

enum phase {
    PHASE_MAIN,
    PHASE_TIMERS,
    PHASE_PENDING,
    PHASE_POLL,
    PHASE_CHECK,
    PHASE_CLOSE,
    PHASE_COUNT,
};
#define PHASE_NAMES "main", "timers", "pending", "poll", "check", "close"

enum queue {
    QUEUE_MAIN, /* holds only the main script */
    QUEUE_TIMERS,
    QUEUE_IO,
    QUEUE_IMMEDIATE,
    QUEUE_CLOSE,
    QUEUE_TICK,
    QUEUE_MICROTASK,
    QUEUE_COUNT,
};
#define QUEUE_NAMES "main", "timers", "io", "immediate", "close", "tick", "microtask"

/* What makes a callback ready. All but SOURCE_OTHER and SOURCE_JOIN are of the io queue. */
enum source {
    SOURCE_OTHER,
    SOURCE_READ,
    SOURCE_ACCEPT,
    SOURCE_CONNECT,
    SOURCE_WATCH,
    SOURCE_JOB,
    SOURCE_WORK, /* not a callback, but the function that a job runs on the pool */
    SOURCE_JOIN, /* a microtask that another timing would queue from another callback */
    SOURCE_COUNT,
};
#define SOURCE_NAMES "other", "read", "accept", "connect", "watch", "job", "work", "join"

static inline int source_has_descriptor(enum source source)
{
    return source == SOURCE_READ || source == SOURCE_ACCEPT || source == SOURCE_CONNECT ||
           source == SOURCE_WATCH;
}

/* Whether the enqueue time of a callback in `queue` equals its schedule time. */
static inline int queue_is_ready_when_scheduled(enum queue queue)
{
    return queue != QUEUE_TIMERS && queue != QUEUE_IO;
}
