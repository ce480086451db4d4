#include "page_data.h"

#include "reports/format/format.h"

enum {
    MAX_CALLBACK_ROWS = 500,
    MAX_ORIGINS = 3,
};

static json_t *serialize_origins(const struct callback *callback)
{
    json_t *origins = json_array();
    const GArray *schedulers = callback_get_schedulers(callback);
    guint count = schedulers ? schedulers->len : 0;
    for (guint i = 0; i < MIN(count, MAX_ORIGINS); i++)
        json_array_append_new(origins, page_serialize_location(
                                           g_array_index(schedulers, struct call_origin, i).frame));
    return page_serialize_truncated_list(origins, count, "locations", "--json");
}

static json_t *serialize_percentiles(const struct histogram *histogram)
{
    if (histogram->count == 0)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "p50",
                     json_from_uint64(histogram_get_percentile(histogram, 50)), "p99",
                     json_from_uint64(histogram_get_percentile(histogram, 99)), "max",
                     json_from_uint64(histogram->max_ns));
}

static json_t *serialize_log2_buckets(const struct histogram *histogram)
{
    uint64_t counts[HISTOGRAM_LOG2_BUCKETS] = {};
    json_t *buckets = json_array();
    histogram_count_log2_buckets(histogram, counts);
    for (guint i = 0; histogram->count && i < g_bit_storage(histogram->max_ns); i++)
        json_array_append_new(buckets, json_from_uint64(counts[i]));
    return buckets;
}

static json_t *serialize_run_times(const char *name, const struct histogram *runs)
{
    return json_pack("{s:s, s:o, s:o, s:o}", "name", name, "count", json_from_uint64(runs->count),
                     "total_ns", json_from_uint64(runs->total_ns), "run_ns",
                     serialize_percentiles(runs));
}

static json_t *serialize_call_times(const char *name, const struct call_times *times)
{
    json_t *object = serialize_run_times(name, &times->run);
    json_object_set_new(object, "wait_ns", serialize_percentiles(&times->wait));
    json_object_set_new(object, "bounds",
                        json_pack("{s:b, s:b, s:b}", "p50", call_times_is_bound(times, 50), "p99",
                                  call_times_is_bound(times, 99), "max",
                                  call_times_is_bound(times, 100)));
    return object;
}

static json_t *serialize_phases(const struct analysis *analysis)
{
    json_t *phases = json_array();
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        json_array_append_new(phases,
                              serialize_run_times(get_phase_name(phase), &analysis->phases[phase]));
    return phases;
}

static json_t *serialize_queues(const struct analysis *analysis)
{
    json_t *queues = json_array();
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        const struct call_times *times = &analysis->queues[queue];
        json_t *row = serialize_call_times(get_queue_name(queue), times);
        json_object_set_new(row, "wait_buckets", serialize_log2_buckets(&times->wait));
        json_object_set_new(row, "run_buckets", serialize_log2_buckets(&times->run));
        json_array_append_new(queues, row);
    }
    return queues;
}

static json_t *serialize_callbacks(const struct analysis *analysis)
{
    json_t *rows = json_array();
    guint count = 0;
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        if (callback->times.run.count == 0 || count++ >= MAX_CALLBACK_ROWS)
            continue;
        json_t *row = serialize_call_times(frame_get_label(callback->frame), &callback->times);
        json_object_update_new(row, page_serialize_location(callback->frame));
        json_object_set_new(row, "queue", json_string(get_queue_name(callback->queue)));
        json_object_set_new(row, "origins", serialize_origins(callback));
        json_array_append_new(rows, row);
    }
    return page_serialize_truncated_list(rows, count, "callbacks", "--json");
}

json_t *page_serialize_tables(const struct analysis *analysis)
{
    return json_pack("{s:o, s:o, s:o}", "phases", serialize_phases(analysis), "queues",
                     serialize_queues(analysis), "callbacks", serialize_callbacks(analysis));
}
