/* The ordering rules of a phased loop, and its reasons for a dispatch. They need no trace. */
#pragma once

#include "common/abi/loop.h"

#include <stdint.h>

enum order_rule {
    RULE_PARENT,            /* the second descends from the first */
    RULE_LATER_PARENT,      /* the second's scheduler ran after the first */
    RULE_UNRECORDED_PARENT, /* the second was not pending, and its scheduler has no record */
    RULE_ROOT,              /* a tick or microtask is ordered with the call before it */
    RULE_PRIORITY,          /* ticks, then microtasks, then all else */
    RULE_DRAIN,             /* the microtask queue is drained before the next tick runs */
    RULE_MODULE,            /* as RULE_DRAIN, in the drain that evaluates an ES module */
    RULE_FIFO,
    RULE_LIFO, /* close callbacks run in reverse order */
    RULE_DEADLINE,
    RULE_TIMER_LIST,
    RULE_PHASE,
    RULE_READINESS, /* the second was not ready yet, or became so later */
    RULE_OTHER_LOOP,
    RULE_COUNT,
};

/* The rule by which the loop dispatched a call. */
enum dispatch_reason {
    DISPATCH_NONE, /* it never ran */
    DISPATCH_SCRIPT,
    DISPATCH_MODULE,
    DISPATCH_TICK,
    DISPATCH_TICK_AFTER_DRAIN,
    DISPATCH_TICK_WITH_OMISSIONS, /* microtasks without records may have run before it */
    DISPATCH_NEXT_TICK,
    DISPATCH_MICROTASK,
    DISPATCH_MODULE_MICROTASK,
    DISPATCH_NEXT_MICROTASK,
    DISPATCH_DRAIN, /* a microtask, although a tick was waiting */
    DISPATCH_TIMERS_PHASE,
    DISPATCH_NEXT_TIMER,
    DISPATCH_TIMER_LIST, /* although another timer was due earlier */
    DISPATCH_PENDING_PHASE,
    DISPATCH_POLL_PHASE,
    DISPATCH_JOB,
    DISPATCH_NEXT_IO,
    DISPATCH_CHECK_PHASE,
    DISPATCH_NEXT_IMMEDIATE,
    DISPATCH_CLOSE_PHASE,
    DISPATCH_NEXT_CLOSE,
    DISPATCH_COUNT,
};

/* The order in which the loop serves its queues after the main script. */
#define QUEUES_BY_PRIORITY                                                                         \
    QUEUE_TICK, QUEUE_MICROTASK, QUEUE_TIMERS, QUEUE_IO, QUEUE_IMMEDIATE, QUEUE_CLOSE

struct pending_callback {
    enum queue queue;
    uint64_t delay_ms;         /* of a timer */
    bool is_from_earlier_pass; /* scheduled before the current phase pass began */
};

/* A callback that has run. */
struct dispatched_callback {
    enum queue queue;
    uint64_t delay_ms;   /* of a timer */
    uint64_t phase_pass; /* the same for the calls of one pass of a phase */
    uint64_t scheduled_ns;
    uint64_t enqueued_ns;
    uint64_t started_ns;
};

/* A call that is about to start, and the state of the other queues at that time. */
struct dispatch {
    enum queue queue;
    enum source source;
    enum phase phase;
    bool has_waiting_tick;  /* read only for a microtask */
    bool has_earlier_timer; /* a waiting timer has an earlier deadline; read only for a timer */
    bool is_module;         /* see call_evaluates_module() */
    bool omits_microtasks;  /* the loop runs microtasks that have no record */
};

/* The latest dispatches of a loop iteration. Set it to all zeros when an iteration begins. */
struct dispatch_history {
    struct dispatch last;
    struct dispatch last_root; /* the last that was not a tick or a microtask */
};

/* Returns the phase that follows `phase`. PHASE_MAIN precedes the cycle and is not part of it. */
enum phase order_get_next_phase(enum phase phase);

/*
 * Returns the number of phases that must begin before `pending` can run, or 0 if it can run in
 * `current_phase`. This is exact for an immediate or a close callback, and a lower bound for a
 * timer or I/O. `pending` must not be a tick or a microtask.
 */
int order_get_phase_distance(struct pending_callback pending, enum phase current_phase);

/*
 * Whether `first` runs before `second` under every timing. `phase` is the one in which the later of
 * them was scheduled, and `is_older` is true if `first` was scheduled first. For timers of
 * different durations, the caller must also rule out an older timer in the list of `second`: all
 * due timers of a list run together.
 */
bool order_is_certain(struct pending_callback first, struct pending_callback second,
                      enum phase phase, bool is_older);

/* Returns the rule by which `first` ran before `second`, if both were pending together. */
enum order_rule order_find_rule(struct dispatched_callback first,
                                struct dispatched_callback second);

/* Returns the reason for `dispatch`, and appends it to `history`. */
enum dispatch_reason order_record_dispatch(struct dispatch_history *history,
                                           struct dispatch dispatch);

/* The main script is a loop's first call. A later one in its queue runs inside a microtask. */
static inline bool call_evaluates_module(enum queue queue, uint64_t call_number)
{
    return queue == QUEUE_MAIN && call_number > 1;
}

/* Whether the callbacks of one pass over `queue` run in the reverse order of their scheduling. */
static inline bool queue_is_lifo(enum queue queue)
{
    return queue == QUEUE_CLOSE;
}

static inline bool queue_drains_after_each_call(enum queue queue)
{
    return queue == QUEUE_TICK || queue == QUEUE_MICROTASK;
}
