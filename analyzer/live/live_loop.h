/* The analysis of one loop that is still running. */
#pragma once

#include "snapshot.h"

struct live_loop;

/* The trace and the table must outlive it. */
struct live_loop *live_loop_new(const struct trace *trace, uint32_t index, uint64_t threshold_ns,
                                struct callback_table *callbacks);
void live_loop_process_events(struct live_loop *loop, const struct event *events, size_t count);

/* Adds the data of `loop` to `snapshot`. If the loop has ended, frees it and returns false. */
bool live_loop_fill_snapshot(struct live_loop *loop, struct snapshot *snapshot);
