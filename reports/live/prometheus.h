/* Prometheus's text exposition format. Every metric name gets the prefix "loopscope_". */
#pragma once

#include "analyzer/model/histogram.h"

#include <glib.h>

enum {
    PROMETHEUS_BUCKET_COUNT = 20,
};

/* A histogram of durations, with fixed buckets from 10 us to 10 s. */
struct prometheus_histogram {
    uint64_t counts[PROMETHEUS_BUCKET_COUNT]; /* not cumulative */
    double sum_ns;
};

void prometheus_histogram_add(struct prometheus_histogram *histogram,
                              const struct histogram *source);

struct prometheus_writer {
    GString *text;
    const char *name; /* of the current metric */
};

/* Writes the HELP and TYPE lines. The samples that follow belong to `name`. */
void prometheus_begin_metric(struct prometheus_writer *writer, const char *name, const char *type,
                             const char *help);
void prometheus_write_sample(struct prometheus_writer *writer, double number);
void prometheus_write_labelled_sample(struct prometheus_writer *writer, const char *label,
                                      const char *value, double number);

/* Writes `histogram` in seconds, with `queue` as the value of the label "queue". */
void prometheus_write_histogram(struct prometheus_writer *writer, const char *queue,
                                const struct prometheus_histogram *histogram);
