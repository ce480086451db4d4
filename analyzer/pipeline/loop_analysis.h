/* Analyses one loop's timeline incrementally, from a file or from a running program. */
#pragma once

#include "activity.h"
#include "analyzer/stalls/saturation_detector.h"
#include "analyzer/stalls/stall_detector.h"

struct site_counts {
    uint64_t call_count;
    bool counts_parents;       /* the line that scheduled it is unknown */
    uint32_t parent_site;      /* of its latest call that has a parent */
    uint64_t unreported_count; /* the latest calls with that parent site */
};

struct loop_analysis {
    struct loop_context context;
    struct callback_table *callbacks;
    struct marker_list *gaps;
    uint32_t site_count;
    struct site_counts *site_counts; /* by site */
    struct activity activity;
    struct stall_detector *stall_detector;
    struct saturation_detector *saturation_detector;
};

/* Allocates `context.callbacks`. `*loop` must not be moved afterwards. */
void loop_analysis_init(struct loop_analysis *loop, struct loop_context context,
                        struct callback_table *callbacks, struct marker_list *gaps);

void loop_analysis_process_entries(struct loop_analysis *loop, const struct timeline_entry *entries,
                                   size_t count);

/* Reports the open saturation intervals, and frees everything but `loop->activity`. */
struct stall_totals loop_analysis_finish(struct loop_analysis *loop);
