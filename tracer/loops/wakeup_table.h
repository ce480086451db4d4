/*
 * The times at which the kernel saw an agent's callbacks become ready, until the agent reports that
 * it runs them. A key is the address of a pool job or of a handle, or the pid of a child. An
 * address is reused, and the agent's records arrive late, so each key has a FIFO queue.
 */
#pragma once

#include "common/base/time_range.h"

#include <stdint.h>

struct wakeup {
    uint64_t time_ns; /* 0 if there is none */
    uint32_t slot;    /* in which the tracer has scheduled the call; 0 if it has not */
};

struct wakeup_table;

struct wakeup_table *wakeup_table_new(void);
void wakeup_table_free(struct wakeup_table *table);

uint32_t wakeup_table_acquire_slot(struct wakeup_table *table);

/* `slot` may be 0. */
void wakeup_table_release_slot(struct wakeup_table *table, uint32_t slot);

/* Takes ownership of the slot. */
void wakeup_table_add(struct wakeup_table *table, uint64_t key, struct wakeup wakeup);

/* Removes the first wakeup in `range`, and all earlier ones. Releases their slots. */
struct wakeup wakeup_table_pop(struct wakeup_table *table, uint64_t key, struct time_range range);
