/* Divides a span limit among weighted timestamps in one or more loops. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The half-open range [first, end) of a loop's span indexes, in read order. */
struct index_range {
    uint64_t first;
    uint64_t end;
};

/* All zeros is an empty allocator. */
struct detail_allocator {
    GArray *timestamps;
    guint indexed_count; /* timestamps that have a span index */
    uint64_t span_count; /* of the loop */
};

void detail_allocator_clear(struct detail_allocator *allocator);

/* Add all timestamps first, in any order. Then count the loop's spans in time order. */
void detail_allocator_add_timestamp(struct detail_allocator *allocator, uint64_t time_ns,
                                    uint32_t weight);
void detail_allocator_count_span(struct detail_allocator *allocator, uint64_t end_ns);

/* Returns the largest scale at which the ranges of all `allocators` hold at most `budget` spans. */
uint64_t detail_allocator_fit_scale(const struct detail_allocator *allocators, guint count,
                                    uint64_t budget);

/* Returns sorted, disjoint struct index_range. A timestamp's radius is weight times `scale`. */
GArray *detail_allocator_get_ranges(const struct detail_allocator *allocator, uint64_t scale);
