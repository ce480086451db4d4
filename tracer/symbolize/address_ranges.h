/* A sorted array of address ranges, with lookup by address. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct address_range {
    uint64_t start;
    uint64_t end;
    void *item;
    uint64_t value;
};

GArray *address_ranges_new(void);
void address_ranges_add(GArray *ranges, struct address_range range);

/* Call after the last range is added. If starts are equal, a lookup finds the largest `value`. */
void address_ranges_sort(GArray *ranges);
struct address_range *address_ranges_find(const GArray *ranges, uint64_t address);

/*
 * Returns a range that overlaps [start, end), or NULL. The elements of `ranges` must be disjoint.
 */
struct address_range *address_ranges_find_overlap(const GArray *ranges, uint64_t start,
                                                  uint64_t end);
