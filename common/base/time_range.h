/* A range of time. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct time_range {
    uint64_t start_ns;
    uint64_t end_ns;
};

#define TIME_RANGE_ALL ((struct time_range){0, UINT64_MAX})

static inline uint64_t time_range_get_length(struct time_range range)
{
    return range.end_ns - range.start_ns;
}

/* The result has length 0 if `a` and `b` do not overlap. */
static inline struct time_range time_range_intersect(struct time_range a, struct time_range b)
{
    uint64_t start_ns = MAX(a.start_ns, b.start_ns);
    return (struct time_range){start_ns, MAX(start_ns, MIN(a.end_ns, b.end_ns))};
}
