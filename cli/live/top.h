/* The interactive and batch modes of top. Each runs a live session that has been started. */
#pragma once

#include "analyzer/live/snapshot_totals.h"
#include "live_session.h"
#include "trace_store.h"

struct top {
    struct live_session session;
    struct trace_store store;
    uint64_t interval_ns;
    struct snapshot_totals interval;
};

void top_run_interactive(struct top *top, GError **error);
void top_run_batch(struct top *top, GError **error);

/* Adds `snapshot` to the current interval. Returns whether the interval is complete. */
bool top_fill_interval(struct top *top, const struct snapshot *snapshot);
void top_start_next_interval(struct top *top);

/* Returns a success or error message, which the caller frees. */
char *top_write_trace(const struct top *top);
