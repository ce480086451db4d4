/* The run times and wait times of each callback, over all loops of a trace. */
#pragma once

#include "analyzer/timeline/entry.h"
#include "histogram.h"

struct call_origin {
    const struct frame *frame;
    uint64_t count;
};

struct call_times {
    struct histogram run;
    struct histogram wait;       /* of the calls whose wait is known */
    uint64_t bounded_wait_count; /* waits that are upper bounds */
    uint64_t largest_bound_ns;   /* the largest of those bounds */
};

/* One function in one queue. */
struct callback {
    const struct frame *frame;
    enum queue queue;
    enum source source;
    struct call_times times;
    struct histogram pool_queued;  /* of a job's callback: time queued for a worker */
    struct histogram pool_working; /* of a job's callback: time on a worker */
    GArray *origins;               /* struct call_origin, by descending count */
    GArray *parents;               /* likewise, for the calls whose origin is unknown */
    uint32_t index;                /* in the result of callback_table_finish() */
};

struct callback_table;

struct callback_table *callback_table_new(const struct trace *trace);
struct callback *callback_table_get(struct callback_table *table, const struct site *site);
void callback_table_count_origin(struct callback_table *table, const struct site *site,
                                 uint64_t count);
/* `parent` is the callback of the call that scheduled `count` calls of `callback`. */
void callback_table_count_parent(struct callback_table *table, struct callback *callback,
                                 const struct frame *parent, uint64_t count);

/* Returns the lines that scheduled `callback` if they are known, or else its parents, or NULL. */
const GArray *callback_get_schedulers(const struct callback *callback);

void callback_table_foreach(struct callback_table *table, GFunc visit, void *data);
void callback_reset_times(struct callback *callback);

/* Frees `table`. Returns an array that owns the callbacks, by descending total run time. */
GPtrArray *callback_table_finish(struct callback_table *table);

void call_times_merge(struct call_times *destination, const struct call_times *source);
void call_times_clear(struct call_times *times);

/* Whether the `percent` percentile of the waits may be an upper bound, within one bucket. */
static inline bool call_times_is_bound(const struct call_times *times, unsigned percent)
{
    uint64_t bound_ns = times->largest_bound_ns;
    return times->bounded_wait_count && histogram_get_percentile(&times->wait, percent) <=
                                            bound_ns + bound_ns / HISTOGRAM_ROW_SIZE;
}

static inline void call_times_add(struct call_times *times, const struct call *call)
{
    histogram_add(&times->run, call->ended_ns - call->started_ns);
    if (call->wait_kind != WAIT_UNKNOWN)
        histogram_add(&times->wait, call_get_wait_ns(call));
    if (G_UNLIKELY(call->wait_kind == WAIT_UPPER_BOUND)) {
        times->bounded_wait_count++;
        times->largest_bound_ns = MAX(times->largest_bound_ns, call_get_wait_ns(call));
    }
}
