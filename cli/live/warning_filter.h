/* Emits the warnings of a live recording, and suppresses consecutive duplicates. */
#pragma once

#include "analyzer/live/snapshot.h"
#include "tracer/live/live_recorder.h"

struct warning_filter {
    void (*on_warning)(const char *text, void *data);
    void *data;
    char *last_warning;
    bool has_seen_snapshot;
    bool has_reported_unsupported_runtime;
    bool has_reported_source_map;
    uint64_t unreported_lost_count;
    uint64_t next_loss_warning_ns; /* the earliest time of the next loss warning */
};

void warning_filter_process_snapshot(struct warning_filter *filter, struct live_recorder *recorder,
                                     const struct snapshot *snapshot);
void warning_filter_clear(struct warning_filter *filter);
