/* Detects the stalls of one loop. */
#pragma once

#include "attribution.h"

struct stall_detector;

struct stall_detector *stall_detector_new(const struct loop_context *context);
void stall_detector_process_entries(struct stall_detector *detector,
                                    const struct timeline_entry *entries, size_t count);

/* The copy continues the open interval, but has none of the earlier stalls. */
struct stall_detector *stall_detector_copy(const struct stall_detector *detector,
                                           const struct loop_context *context);

/* No more delay is attributed to the stalls that ended by `until_ns`. */
void stall_detector_evict_until(struct stall_detector *detector, uint64_t until_ns);

/* Frees `detector`. */
struct stall_totals stall_detector_finish(struct stall_detector *detector);
