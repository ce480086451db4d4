/* Per-callback totals over all snapshots. Above a size limit, the lowest ranked are evicted. */
#pragma once

#include "snapshot.h"

enum sort_key {
    SORT_KEY_MAX_RUN,
    SORT_KEY_TOTAL_RUN,
    SORT_KEY_MAX_WAIT,
    SORT_KEY_CALLS,
    SORT_KEY_COUNT,
};

struct top_callback {
    struct frame frame;
    enum queue queue;
    uint64_t values[SORT_KEY_COUNT];
    bool wait_is_bound;
};

struct top_callbacks;

struct top_callbacks *top_callbacks_new(void);
void top_callbacks_free(struct top_callbacks *top);
void top_callbacks_add(struct top_callbacks *top, const struct snapshot *snapshot);

/* Returns struct top_callback by descending `sort_key`, valid until the next snapshot is added. */
GList *top_callbacks_sort(const struct top_callbacks *top, enum sort_key sort_key);
