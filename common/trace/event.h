/* The event stream of one loop, which is the same for every kind of target. */
#pragma once

#include "common/abi/batch.h"

#include <stdint.h>

/* Times stay below this, so that sums of them cannot overflow. */
constexpr uint64_t TIME_LIMIT_NS = UINT64_C(1) << 61;

/* These numbers are part of the file format. Each comment names the event's arguments. */
enum event_kind : uint8_t {
    /* From the loop */
    EVENT_SCHEDULE, /* slot, site */
    EVENT_START,    /* slot, site, phase */
    EVENT_NEXT,     /* as EVENT_START, and the running call ends at the same instant */
    EVENT_END,
    EVENT_SLEEP,      /* the loop goes back to polling */
    EVENT_WAKE,       /* the loop is not polling */
    EVENT_DUE,        /* slot, delay_ms: it was, or will be, ready at this time */
    EVENT_CANCEL,     /* slot */
    EVENT_CLOSE,      /* the loop has finished */
    EVENT_DESCRIPTOR, /* fd: what the next schedule or start is about */
    EVENT_HANGUP,     /* fd: the program closes it */
    EVENT_JOB,        /* slot, site: the callback waits for this work on the pool */
    EVENT_WORK,       /* slot, site: the work began at this time, and ended when it was due */
    /* From the recorder */
    EVENT_RECORDING_END, /* the thread or the recording has ended before the loop */
    EVENT_GAP, /* lost_count: events are missing here; 0 if the loop predates the recording */
    /* From the kernel. `stack` is the stack's index plus 1, or 0 for none. */
    EVENT_SAMPLE,  /* invocation_hash, stack: on the CPU in a stall */
    EVENT_OFF_CPU, /* reason, stack: off the CPU from now on */
    EVENT_ON_CPU,  /* on the CPU again */
    EVENT_ARRIVAL, /* fd, backlog: data or a connection reached this socket */
    EVENT_SOCKET,  /* fd, site: the synthetic callback of a socket whose reads are not recorded */
    EVENT_QUEUED, /* slot, stack: the work just described was queued at this time; it has no call */
    /* From an agent, which learns only during a call which function the call is for */
    EVENT_IDENTIFY, /* slot, site: the running call has this site, and was scheduled in this slot */
    EVENT_KIND_COUNT,
};

#define EVENT_BIT(kind) (1U << (kind))

/* Returns whether the time of such an event is independent of its position in the stream. */
static inline bool event_is_out_of_order(enum event_kind kind)
{
    return EVENT_BIT(kind) &
           (EVENT_BIT(EVENT_DUE) | EVENT_BIT(EVENT_WORK) | EVENT_BIT(EVENT_QUEUED));
}

static inline bool event_has_site(enum event_kind kind)
{
    return EVENT_BIT(kind) & (EVENT_BIT(EVENT_SCHEDULE) | EVENT_BIT(EVENT_START) |
                              EVENT_BIT(EVENT_NEXT) | EVENT_BIT(EVENT_JOB) | EVENT_BIT(EVENT_WORK) |
                              EVENT_BIT(EVENT_SOCKET) | EVENT_BIT(EVENT_IDENTIFY));
}

static inline bool event_has_stack(enum event_kind kind)
{
    return kind == EVENT_SAMPLE || kind == EVENT_OFF_CPU || kind == EVENT_QUEUED;
}

static inline bool event_has_fd(enum event_kind kind)
{
    return EVENT_BIT(kind) & (EVENT_BIT(EVENT_DESCRIPTOR) | EVENT_BIT(EVENT_HANGUP) |
                              EVENT_BIT(EVENT_ARRIVAL) | EVENT_BIT(EVENT_SOCKET));
}

/* Synthetic calls use the highest slots, so that they do not collide with an emitter's. */
enum {
    FIRST_SYNTHETIC_SLOT = WORD_SLOT_LIMIT / 2,
    SYNTHETIC_WAKEUP_SLOT = FIRST_SYNTHETIC_SLOT, /* those of completion callbacks follow */
    SYNTHETIC_JOB_SLOT = WORD_SLOT_LIMIT - 1,
    SYNTHETIC_TIMERS_SLOT = WORD_SLOT_LIMIT - 2,
    SYNTHETIC_CHECK_SLOT = WORD_SLOT_LIMIT - 3,
};

static inline uint32_t get_synthetic_slot(uint32_t fd)
{
    return SYNTHETIC_CHECK_SLOT - 1 - fd;
}

struct event {
    uint64_t time_ns;
    union {
        struct {
            union {
                uint32_t slot; /* unique among the callbacks that are pending at one time */
                uint32_t fd;
                uint32_t reason;
                uint32_t invocation_hash; /* constant during one interpreted callback; or 0 */
            };
            union {
                uint32_t site; /* an index into the loop's sites */
                uint32_t delay_ms;
                uint32_t stack;
                uint32_t backlog;
            };
        };
        uint64_t lost_count;
    };
    enum event_kind kind;
    uint8_t phase;
};
