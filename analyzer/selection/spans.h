/* A loop's timeline as spans with durations, for drawing or exporting a time window. */
#pragma once

#include "analyzer/model/findings.h"

enum span_kind {
    SPAN_CALL,      /* its number is 0 if it was still waiting when the recording ended */
    SPAN_NOT_RUN,   /* a call that was cancelled, or not yet due at that time */
    SPAN_ITERATION, /* the time from one poll to the next */
    SPAN_JOB,       /* from when it was queued */
    SPAN_SAMPLE,
};

struct span {
    enum span_kind kind;
    uint64_t pending_ns; /* since when it was pending; at most `range.start_ns` */
    struct time_range range;
    const struct timeline_entry *entry;
};

typedef void (*span_visitor)(const struct span *span, void *data);

/* Visits each span that runs or is pending in `window`, approximately in order of end time. */
[[nodiscard]] bool visit_spans(const struct trace *trace, uint32_t loop, struct time_range window,
                               span_visitor visit, void *data, GError **error);

/* Returns the time from which `call` was certain to run. For a socket, that is the arrival. */
static inline uint64_t call_get_pending_ns(const struct call *call, const struct site *site)
{
    uint64_t armed_ns = MAX(call->scheduled_ns, call->previous_ns);
    bool is_awaited = site->queue == QUEUE_TIMERS || site->source == SOURCE_JOB;
    return is_awaited && armed_ns ? MIN(armed_ns, call->enqueued_ns) : call->enqueued_ns;
}

/* A job's time in the pool's queue, which is all of its time if it never began. */
static inline struct time_range job_get_wait_range(const struct job *job)
{
    uint64_t end_ns = job->began_ns ? MIN(job->began_ns, job->ended_ns) : job->ended_ns;
    return (struct time_range){job->scheduled_ns ? MIN(job->scheduled_ns, end_ns) : end_ns, end_ns};
}

static inline struct time_range job_get_work_range(const struct job *job)
{
    return (struct time_range){job_get_wait_range(job).end_ns, job->ended_ns};
}

/* Returns the site of the job's work, or of its callback if the work is not user code. */
const struct site *job_get_display_site(const struct trace *trace, const struct trace_loop *loop,
                                        const struct job *job);
