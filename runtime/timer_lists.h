/* One FIFO list of timers per duration, ordered by when each list next expires, as in Node. */
#pragma once

#include "list.h"

#include <stdint.h>

struct timer_list {
    struct link timers;
    uint64_t expiry_ms;
    uint64_t serial; /* breaks ties; reassigned whenever expiry_ms is set */
    uint32_t delay_ms;
    uint32_t heap_index;
    struct timer_list *next_in_bucket;
};

struct timer_lists {
    struct timer_list **heap;
    struct timer_list **buckets; /* by delay */
    uint32_t count;
    uint32_t capacity; /* of `heap` and `buckets`; a power of two */
    uint64_t next_serial;
};

struct timer_list *ls__timer_lists_find(const struct timer_lists *lists, uint32_t delay_ms);

/* Returns a new empty list, or NULL if out of memory. */
struct timer_list *ls__timer_lists_add(struct timer_lists *lists, uint32_t delay_ms,
                                       uint64_t expiry_ms);
void ls__timer_lists_postpone(struct timer_lists *lists, struct timer_list *list,
                              uint64_t expiry_ms);
void ls__timer_lists_remove(struct timer_lists *lists, struct timer_list *list);
void ls__timer_lists_free(struct timer_lists *lists);

static inline struct timer_list *timer_lists_get_first(const struct timer_lists *lists)
{
    return lists->count ? lists->heap[0] : nullptr;
}
