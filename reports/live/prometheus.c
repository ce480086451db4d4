#include "prometheus.h"

#include "common/base/clock.h"
#include "reports/format/format.h"

#include <inttypes.h>
#include <stdio.h>

static const uint64_t bucket_limits_ns[] = {
    10 * US,   25 * US,    50 * US,   100 * US,   250 * US,    500 * US,   1 * MS,
    2500 * US, 5 * MS,     10 * MS,   25 * MS,    50 * MS,     100 * MS,   250 * MS,
    500 * MS,  1 * SECOND, 2500 * MS, 5 * SECOND, 10 * SECOND, UINT64_MAX,
};
static_assert(G_N_ELEMENTS(bucket_limits_ns) == PROMETHEUS_BUCKET_COUNT);

static void add_to_bucket(uint64_t ns, uint64_t count, void *counts)
{
    size_t bucket = 0;
    while (ns > bucket_limits_ns[bucket])
        bucket++;
    ((uint64_t *)counts)[bucket] += count;
}

void prometheus_histogram_add(struct prometheus_histogram *histogram,
                              const struct histogram *source)
{
    histogram_foreach(source, add_to_bucket, histogram->counts);
    histogram->sum_ns += (double)source->total_ns;
}

void prometheus_begin_metric(struct prometheus_writer *writer, const char *name, const char *type,
                             const char *help)
{
    writer->name = name;
    g_string_append_printf(writer->text, "# HELP loopscope_%s %s\n# TYPE loopscope_%s %s\n", name,
                           help, name, type);
}

void prometheus_write_sample(struct prometheus_writer *writer, double number)
{
    g_string_append_printf(writer->text, "loopscope_%s %.15g\n", writer->name, number);
}

void prometheus_write_labelled_sample(struct prometheus_writer *writer, const char *label,
                                      const char *value, double number)
{
    g_string_append_printf(writer->text, "loopscope_%s{%s=\"%s\"} %.15g\n", writer->name, label,
                           value, number);
}

void prometheus_write_histogram(struct prometheus_writer *writer, const char *queue,
                                const struct prometheus_histogram *histogram)
{
    uint64_t count = 0;
    for (size_t i = 0; i < PROMETHEUS_BUCKET_COUNT; i++) {
        struct short_string limit = {"+Inf"};
        if (bucket_limits_ns[i] != UINT64_MAX)
            snprintf(limit.text, sizeof limit.text, "%g", (double)bucket_limits_ns[i] / SECOND);
        g_string_append_printf(writer->text,
                               "loopscope_%s_bucket{queue=\"%s\",le=\"%s\"} %" PRIu64 "\n",
                               writer->name, queue, limit.text, count += histogram->counts[i]);
    }
    g_string_append_printf(writer->text,
                           "loopscope_%s_sum{queue=\"%s\"} %.15g\n"
                           "loopscope_%s_count{queue=\"%s\"} %" PRIu64 "\n",
                           writer->name, queue, histogram->sum_ns / SECOND, writer->name, queue,
                           count);
}
