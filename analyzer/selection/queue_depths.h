/* The number of calls that wait in a loop's queues, over time. */
#pragma once

#include "analyzer/timeline/entry.h"

/* The number of ready calls, from `time_ns` until the next element. */
struct queue_depth {
    uint64_t time_ns;
    uint64_t count;
};

/* Returns an array of struct queue_depth. `calls` holds struct call in start order. */
GArray *compute_queue_depths(const GArray *calls);
