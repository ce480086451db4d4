/*
 * The size-limited part of a trace's time window that a page holds. It is complete if it fits;
 * otherwise it has all spans around the stalls, the long calls elsewhere, and the load throughout.
 */
#pragma once

#include "analyzer/pipeline/analysis.h"
#include "load.h"

/* A time range in which every span is retained. */
struct detail_range {
    struct time_range range;
    bool omits_pending_calls; /* some calls that were pending here are missing */
};

struct loop_selection {
    uint32_t index;
    const struct loop_summary *summary;
    struct time_range range; /* its lifetime within the window */
    bool is_complete;
    uint64_t call_count;   /* in `range`, retained or not */
    GArray *details;       /* struct detail_range, in time order */
    GArray *calls;         /* struct call, in start order */
    GArray *calls_not_run; /* struct call */
    GArray *iterations;    /* struct time_range */
    GArray *jobs;          /* struct job */
    struct load load;
};

struct selection_limits {
    uint32_t max_loops;
    uint32_t max_findings; /* whose worst stalls have priority; at most `max_loops` */
    uint32_t max_markers;
    uint64_t max_spans; /* as many pending spans may be retained in addition */
};

struct timeline_selection {
    const struct analysis *analysis;
    struct time_range window;
    struct marker_list stalls;
    struct marker_list gaps;
    struct timeline_marker
        *worst_stalls;   /* by finding index; `finding` is NULL if none is in `window` */
    GArray *loops;       /* struct loop_selection, the worst stalled first */
    uint32_t loop_count; /* in `window`, retained or not */
};

/* The analysis must outlive it. */
struct timeline_selection *timeline_selection_new(const struct analysis *analysis,
                                                  struct time_range window,
                                                  struct selection_limits limits, GError **error);
void timeline_selection_free(struct timeline_selection *selection);

typedef struct timeline_selection timeline_selection_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(timeline_selection_t, timeline_selection_free)

static inline struct loop_selection *
timeline_selection_get_loop(const struct timeline_selection *selection, guint index)
{
    return &g_array_index(selection->loops, struct loop_selection, index);
}

bool timeline_selection_is_complete(const struct timeline_selection *selection);
