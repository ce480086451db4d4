/* The arrivals at each socket of a loop that no callback has consumed yet. */
#pragma once

#include "common/trace/event.h"

#include <glib.h>

struct descriptor {
    GArray *arrivals; /* uint64_t timestamps, oldest first from `first_index` */
    guint first_index;
    guint unobserved_count; /* earlier arrivals, with unknown timestamps */
    uint32_t slot;          /* of the callback that waits on the socket */
    bool has_slot;          /* whether `slot` is known */
    bool may_be_consumed;   /* the last arrival was during a watch callback, which reads */
};

/* The keys are file descriptors. */
GHashTable *descriptor_table_new(void);
struct descriptor *descriptor_table_get(GHashTable *descriptors, uint32_t fd);

/* A listening socket keeps a timestamp for each connection in its backlog. Others keep one. */
void descriptor_add_arrival(struct descriptor *descriptor, uint64_t time_ns, uint32_t backlog);
void descriptor_clear_arrivals(struct descriptor *descriptor);

/* Both return the oldest timestamp, or 0 if there is none or it is unknown. */
uint64_t descriptor_peek_arrival(const struct descriptor *descriptor);
uint64_t descriptor_pop_arrival(struct descriptor *descriptor);

static inline guint descriptor_get_backlog(const struct descriptor *descriptor)
{
    return descriptor->unobserved_count + descriptor->arrivals->len - descriptor->first_index;
}
