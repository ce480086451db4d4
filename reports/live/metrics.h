/* Running totals in Prometheus's text format, which docs/production.md describes. */
#pragma once

#include "analyzer/live/snapshot.h"

enum trace_write_result {
    TRACE_WRITTEN,
    TRACE_FAILED,
    TRACE_WRITE_RESULT_COUNT,
};

/* All functions are thread-safe. */
struct metrics;

struct metrics *metrics_new(void);
void metrics_free(struct metrics *metrics);
void metrics_add(struct metrics *metrics, const struct snapshot *snapshot);
void metrics_count_trace(struct metrics *metrics, enum trace_write_result result);

/* Returns the text exposition, which the caller frees. */
char *metrics_format(struct metrics *metrics);
