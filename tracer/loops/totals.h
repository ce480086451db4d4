#pragma once

#include <stdint.h>

/* The cumulative counts of a recording. */
struct totals {
    uint64_t loops;
    uint64_t live_loops;
    uint64_t events;
    uint64_t lost;
};
