/* The entries of a loop's timeline, reconstructed from its events. */
#pragma once

#include "common/base/time_range.h"
#include "common/trace/reader.h"

enum wait_kind {
    WAIT_EXACT,
    WAIT_UPPER_BOUND, /* `enqueued_ns` is the earliest that it can have been ready */
    WAIT_UNKNOWN,     /* it was scheduled before the recording, or in a gap */
};

struct call {
    uint64_t number;       /* counts a loop's calls from 1 */
    uint64_t parent;       /* 0 if there is none, or it is unknown */
    uint64_t scheduled_ns; /* 0 if unknown */
    uint64_t previous_ns;  /* when the same interval, socket or watch last started; 0 if never */
    uint64_t enqueued_ns;
    uint64_t started_ns;
    uint64_t ended_ns;
    union {
        uint64_t work_began_ns; /* of a pool job; 0 if unknown */
        uint64_t delay_ms;      /* of a timer */
    };
    uint32_t site;
    uint32_t parent_site; /* if `parent` is not 0 */
    uint8_t phase;
    uint8_t wait_kind;
    bool is_unfinished; /* still running at `ended_ns`, when the loop or the recording ended */
};

/* An off-CPU interval, or an on-CPU sample if `reason` is NULL. It precedes its call's entry. */
struct thread_sample {
    uint64_t start_ns;
    uint64_t end_ns;
    const struct off_cpu_reason *reason;
    uint32_t stack;
    bool is_in_call;
    bool is_ongoing;
    uint32_t invocation_hash; /* of an on-CPU sample */
};

/* A job on the pool. */
struct job {
    uint64_t scheduled_ns; /* 0 if unknown */
    uint64_t began_ns;     /* 0 if the recording ended first */
    uint64_t ended_ns;
    uint32_t work_site;
    uint32_t site;
    uint32_t stack; /* where it was submitted, if its sites are synthetic */
};

/* A timer closed a socket whose reply had come before the timer's deadline. */
struct timeout_race {
    uint64_t ready_ns;
    uint64_t deadline_ns;
    uint64_t closed_ns;
    uint32_t timer_site;
    uint32_t reply_site;
};

enum timeline_entry_kind {
    TIMELINE_CALL,
    /* State changes at `time_ns`. Each state lasts until the next change. */
    TIMELINE_WAKE,          /* busy */
    TIMELINE_SLEEP,         /* polling */
    TIMELINE_GAP,           /* its events are lost */
    TIMELINE_END,           /* it has finished */
    TIMELINE_RECORDING_END, /* its thread or the recording ended first */

    TIMELINE_SAMPLE,
    TIMELINE_JOB,
    TIMELINE_TIMEOUT_RACE,
    TIMELINE_WAITING, /* after the recording ends: a ready call that had not started */
    TIMELINE_NOT_RUN, /* a call cancelled at `started_ns`; if unfinished, not yet due */
};

struct timeline_entry {
    enum timeline_entry_kind kind;
    union {
        struct call call;
        uint64_t time_ns;
        struct thread_sample sample;
        struct job job;
        struct timeout_race timeout_race;
    };
};

typedef void (*timeline_visitor)(const struct timeline_entry *entry, void *data);

static inline bool timeline_entry_changes_state(const struct timeline_entry *entry)
{
    return entry->kind == TIMELINE_WAKE || entry->kind == TIMELINE_SLEEP ||
           entry->kind == TIMELINE_GAP || entry->kind == TIMELINE_END ||
           entry->kind == TIMELINE_RECORDING_END;
}

static inline struct time_range call_get_wait_range(const struct call *call)
{
    return (struct time_range){call->enqueued_ns, call->started_ns};
}

static inline struct time_range call_get_run_range(const struct call *call)
{
    return (struct time_range){call->started_ns, call->ended_ns};
}

static inline uint64_t call_get_wait_ns(const struct call *call)
{
    return time_range_get_length(call_get_wait_range(call));
}

/* Returns the part of the wait of `call` that lies in `range`. */
static inline uint64_t call_get_wait_within(const struct call *call, struct time_range range)
{
    return time_range_get_length(time_range_intersect(call_get_wait_range(call), range));
}
