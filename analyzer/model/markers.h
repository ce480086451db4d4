/* The time ranges of stalls and gaps, in bounded memory. */
#pragma once

#include "findings.h"

/* A stall, or a gap if `finding` is NULL. */
struct timeline_marker {
    struct time_range range;
    const struct finding *finding;
    uint32_t loop;
};

/* Holds up to `capacity` markers. When it overflows, the shortest are dropped. */
struct marker_list {
    GArray *markers;
    uint32_t capacity;
    uint64_t min_length_ns; /* shorter markers are dropped */
};

void marker_list_init(struct marker_list *list, uint32_t capacity);
void marker_list_clear(struct marker_list *list);
void marker_list_add(struct marker_list *list, struct timeline_marker marker);

/* Adds the markers of `source` that overlap `window`. */
void marker_list_add_within(struct marker_list *list, const struct marker_list *source,
                            struct time_range window);

static inline const struct timeline_marker *marker_list_get(const struct marker_list *list,
                                                            guint index)
{
    return &g_array_index(list->markers, struct timeline_marker, index);
}
