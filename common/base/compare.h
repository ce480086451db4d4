/* Three-way comparisons for sorting. */
#pragma once

#include <stdint.h>

static inline int compare_descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static inline int compare_ascending(uint64_t a, uint64_t b)
{
    return compare_descending(b, a);
}
