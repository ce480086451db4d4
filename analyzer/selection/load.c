#include "load.h"

void load_init(struct load *load, struct time_range range)
{
    unsigned bits = g_bit_storage(time_range_get_length(range) / MAX_LOAD_BUCKETS);
    size_t count = (time_range_get_length(range) >> bits) + 1;
    *load = (struct load){range, bits, count, g_new0(struct load_bucket, count)};
}

void load_clear(struct load *load)
{
    g_clear_pointer(&load->buckets, g_free);
}

static inline size_t get_bucket_index(const struct load *load, uint64_t time_ns)
{
    return (time_ns - load->range.start_ns) >> load->bucket_bits;
}

static inline uint64_t get_bucket_start_ns(const struct load *load, size_t index)
{
    return load->range.start_ns + (index << load->bucket_bits);
}

/* A million calls may each span a thousand buckets, so only the two end buckets are updated. */
static inline void add_range(struct load *load, int gauge, struct time_range range)
{
    range = time_range_intersect(range, load->range);
    if (!time_range_get_length(range))
        return;
    size_t first = get_bucket_index(load, range.start_ns);
    size_t last = get_bucket_index(load, range.end_ns);
    load->buckets[first].count_deltas[gauge]++;
    load->buckets[first].total_ns[gauge] -= range.start_ns - get_bucket_start_ns(load, first);
    load->buckets[last].count_deltas[gauge]--;
    load->buckets[last].total_ns[gauge] += range.end_ns - get_bucket_start_ns(load, last);
}

static void add_iteration(struct load *load, struct time_range iteration)
{
    struct time_range clipped = time_range_intersect(iteration, load->range);
    add_range(load, GAUGE_BUSY, iteration);
    if (!time_range_get_length(clipped))
        return;
    for (size_t i = get_bucket_index(load, clipped.start_ns);
         i <= get_bucket_index(load, clipped.end_ns); i++) {
        uint64_t lag_ns =
            MIN(iteration.end_ns, get_bucket_start_ns(load, i + 1)) - iteration.start_ns;
        load->buckets[i].lag_ns = MAX(load->buckets[i].lag_ns, lag_ns);
    }
}

void load_add(struct load *load, const struct trace_loop *loop, const struct span *span)
{
    const struct timeline_entry *entry = span->entry;
    if (span->kind == SPAN_CALL) {
        add_range(load, GAUGE_WAITING + trace_loop_get_site(loop, entry->call.site)->queue,
                  call_get_wait_range(&entry->call));
        if (!load_excludes_span(load, span))
            add_range(load, GAUGE_RUNNING + entry->call.phase, span->range);
    } else if (span->kind == SPAN_ITERATION && !load_excludes_span(load, span)) {
        add_iteration(load, span->range);
    } else if (span->kind == SPAN_JOB) {
        add_range(load, GAUGE_JOBS_WAITING, job_get_wait_range(&entry->job));
        add_range(load, GAUGE_JOBS_WORKING, job_get_work_range(&entry->job));
    }
}

void load_finish(struct load *load)
{
    int64_t counts[GAUGE_COUNT] = {};
    for (size_t i = 0; i < load->bucket_count; i++) {
        for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
            counts[gauge] += load->buckets[i].count_deltas[gauge];
            load->buckets[i].total_ns[gauge] += (uint64_t)counts[gauge] << load->bucket_bits;
        }
    }
}
