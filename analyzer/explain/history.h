/*
 * The calls of one loop around a given call, each with its phase context. Ticks and microtasks are
 * not stored: they count as part of the call that they descend from, their root.
 *
 * A tick or microtask is a root itself if the callback that it follows may depend on the timing:
 * its parent is unknown, or it is a join. Such a root is detached.
 */
#pragma once

#include "analyzer/model/order_rules.h"
#include "analyzer/timeline/entry.h"

struct history_entry {
    struct call call;
    enum queue queue;
    uint32_t loop;
    uint64_t previous_run; /* of the same interval, socket or watch; 0 if none */
    uint64_t owner; /* if not 0, this is no root: it and the next calls belong to root `owner` */
    uint64_t drain; /* the number of the call that this one directly follows, or its own */
    uint64_t phase_pass;        /* counts the phase passes that ran a call */
    uint64_t phase_began_ns;    /* the start of this phase pass */
    uint64_t timers_checked_ns; /* approximately when the timers phase last read the clock */
    uint64_t polled_ns;         /* when the last poll returned */
};

static inline bool history_root_is_detached(const struct history_entry *root)
{
    return queue_drains_after_each_call(root->queue);
}

struct history;

/* Stores up to 131,072 roots, most of them from before call `number`. */
struct history *history_load(const struct trace *trace, uint32_t loop, uint64_t number,
                             GError **error);
void history_free(struct history *history);

typedef struct history history_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(history_t, history_free)

/* Returns call `number`, or its root if it is a tick or microtask. NULL if it is not stored. */
const struct history_entry *history_find_root(const struct history *history, uint64_t number);

/* Returns the root that scheduled or rearmed `entry`, or NULL if that is unknown. */
const struct history_entry *history_find_scheduler(const struct history *history,
                                                   const struct history_entry *entry);

/* Whether a timer that is set in the timers phase may run before the loop goes on. */
bool history_may_repeat_timers(const struct history *history);

struct timer_group {
    GPtrArray *runs;  /* const struct history_entry */
    bool is_complete; /* no other timer of this duration was set, even a cancelled one */
};

/* Returns the stored timers of `delay_ms`. The first call reads the loop's events again. */
struct timer_group history_get_timer_group(struct history *history, uint64_t delay_ms);
