/* The result of one pass over a trace. The trace must outlive it. */
#pragma once

#include "activity.h"
#include "analyzer/stalls/stall_detector.h"

struct analysis_options {
    uint64_t threshold_ns;
    void (*on_progress)(double fraction_done, void *data); /* may be NULL */
    void *data;
    bool uses_adjusted_clock;     /* see adjusted_clock.h */
    const bool *is_loop_excluded; /* by loop; may be NULL */
};

struct loop_summary {
    const struct trace_loop *loop;
    struct activity activity;
    struct stall_totals stalls;
};

struct analysis {
    const struct trace *trace;
    uint64_t threshold_ns;
    uint64_t start_ns; /* of the first loop */
    uint64_t end_ns;   /* of the last loop */
    uint64_t event_count;
    uint64_t lost_event_count;
    uint64_t call_count;
    uint64_t excluded_ns; /* by the adjusted clock */
    struct stall_totals stalls;
    struct call_times queues[QUEUE_COUNT];
    struct histogram phases[PHASE_COUNT];
    GArray *loops;        /* struct loop_summary */
    GPtrArray *callbacks; /* struct callback; the last may have been scheduled but never run */
    GPtrArray *findings;  /* struct finding */
    struct marker_list stall_markers;
    struct marker_list gap_markers;
};

struct analysis *analyse_trace(const struct trace *trace, const struct analysis_options *options,
                               GError **error);
void analysis_free(struct analysis *analysis);

typedef struct analysis analysis_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(analysis_t, analysis_free)

static inline const struct loop_summary *analysis_get_loop(const struct analysis *analysis,
                                                           guint index)
{
    return &g_array_index(analysis->loops, struct loop_summary, index);
}
