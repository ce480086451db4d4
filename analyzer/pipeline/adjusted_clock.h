/* Converts a loop's timeline to the times that it would have without CPU contention. */
#pragma once

#include "analyzer/timeline/entry.h"

struct adjusted_clock;

struct adjusted_clock *adjusted_clock_new(const struct trace *trace);
void adjusted_clock_free(struct adjusted_clock *clock);

typedef struct adjusted_clock adjusted_clock_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(adjusted_clock_t, adjusted_clock_free)

/* Points `*entries` at the adjusted entries, valid until the next call. Returns their count. */
size_t adjusted_clock_adjust_entries(struct adjusted_clock *clock,
                                     const struct timeline_entry **entries, size_t count);

/* Returns the total time so far in which the thread was runnable without a CPU, or stopped. */
uint64_t adjusted_clock_get_excluded_ns(const struct adjusted_clock *clock);
