/* Analyses a live stream incrementally, and produces a snapshot at each watermark. */
#pragma once

#include "common/trace/live_handlers.h"
#include "snapshot.h"

/* `snapshot` and everything that it points to are valid only during the call. */
typedef void (*snapshot_handler)(const struct snapshot *snapshot, void *data);

struct live_analyzer;

struct live_analyzer *live_analyzer_new(uint64_t threshold_ns, snapshot_handler handle_snapshot,
                                        void *data);

/* Call only after the stream has ended. */
void live_analyzer_free(struct live_analyzer *analyzer);

/* Returns the handlers through which a live reader feeds `analyzer`. */
struct live_handlers live_analyzer_get_handlers(struct live_analyzer *analyzer);
