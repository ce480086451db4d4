/* Arithmetic for the thresholds that are percentages. */
#pragma once

#include <stdint.h>

/* Returns `percent` of `value`, rounded down, without overflow. `percent` is at most 100. */
static inline uint64_t scale_by_percent(uint64_t value, unsigned percent)
{
    return value / 100 * percent + value % 100 * percent / 100;
}
