/* The time buckets that summarise a loop where the page does not hold every call. */
#include "packed_table.h"
#include "page_data.h"

#include <math.h>

/* In thousandths, rounded up. A gauge that is always 0 gives an empty table. */
static json_t *serialize_gauge(const struct load *load, int gauge)
{
    struct packed_table table = {};
    bool is_nonzero = false;
    for (size_t i = 0; i < load->bucket_count; i++)
        is_nonzero |= load->buckets[i].total_ns[gauge] != 0;
    for (size_t i = 0; is_nonzero && i < load->bucket_count; i++) {
        double mean = (double)load->buckets[i].total_ns[gauge] / (double)load_get_bucket_ns(load);
        PACKED_TABLE_ADD_ROW(&table, (int64_t)ceil(1000 * mean));
    }
    return packed_table_finish(&table);
}

static json_t *serialize_gauges(const struct load *load, int first, int count)
{
    json_t *gauges = json_array();
    for (int gauge = first; gauge < first + count; gauge++)
        json_array_append_new(gauges, serialize_gauge(load, gauge));
    return gauges;
}

json_t *page_serialize_load(const struct load *load)
{
    struct packed_table lags = {};
    for (size_t i = 0; i < load->bucket_count; i++)
        PACKED_TABLE_ADD_ROW(&lags, load->buckets[i].lag_ns);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "bucket_ns",
                     json_from_uint64(load_get_bucket_ns(load)), "running",
                     serialize_gauges(load, GAUGE_RUNNING, PHASE_COUNT), "waiting",
                     serialize_gauges(load, GAUGE_WAITING, QUEUE_COUNT), "busy",
                     serialize_gauge(load, GAUGE_BUSY), "jobs_waiting",
                     serialize_gauge(load, GAUGE_JOBS_WAITING), "jobs_working",
                     serialize_gauge(load, GAUGE_JOBS_WORKING), "lags", packed_table_finish(&lags));
}
