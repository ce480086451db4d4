/* A loop's load over a time range, in equal buckets. It summarises the calls that are omitted. */
#pragma once

#include "spans.h"

enum {
    MAX_LOAD_BUCKETS = 2048,
};

/* The quantities that a bucket integrates over time. */
enum gauge {
    GAUGE_RUNNING,                               /* plus a phase */
    GAUGE_WAITING = GAUGE_RUNNING + PHASE_COUNT, /* plus a queue */
    GAUGE_BUSY = GAUGE_WAITING + QUEUE_COUNT,
    GAUGE_JOBS_WAITING,
    GAUGE_JOBS_WORKING,
    GAUGE_COUNT,
};

struct load_bucket {
    uint64_t total_ns[GAUGE_COUNT];    /* divided by the bucket length, the mean count */
    uint64_t lag_ns;                   /* the maximum time since the last poll */
    int64_t count_deltas[GAUGE_COUNT]; /* difference array, summed by load_finish() */
};

struct load {
    struct time_range range;
    unsigned bucket_bits; /* a bucket is 2 to this power nanoseconds long */
    size_t bucket_count;
    struct load_bucket *buckets;
};

void load_init(struct load *load, struct time_range range);
void load_clear(struct load *load);
void load_add(struct load *load, const struct trace_loop *loop, const struct span *span);
void load_finish(struct load *load);

static inline uint64_t load_get_bucket_ns(const struct load *load)
{
    return UINT64_C(1) << load->bucket_bits;
}

/*
 * Whether `span` is a call or an iteration that is too long to average over buckets. Its run time
 * is then not counted, and the caller must retain it. There are few such spans, because neither the
 * calls nor the iterations of a loop overlap.
 */
static inline bool load_excludes_span(const struct load *load, const struct span *span)
{
    return (span->kind == SPAN_CALL || span->kind == SPAN_ITERATION) &&
           time_range_get_length(span->range) >= load_get_bucket_ns(load);
}
