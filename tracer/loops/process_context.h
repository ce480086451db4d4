/* The per-process state that a loop's reader uses. Every member outlives the loop. */
#pragma once

#include "loop_kind.h"
#include "reason_table.h"
#include "stream.h"
#include "totals.h"
#include "tracer/symbolize/frame_table.h"
#include "wakeup_table.h"

struct process_context {
    pid_t pid;
    struct trace_writer *writer;
    struct frame_table *frames;
    struct code_map *code;
    struct totals *totals;
    struct reason_table *reasons;
    bool estimates_off_cpu_time; /* from its loops' counters, without CAPTURE_KERNEL_EVENTS */
    bool is_pid_reused;
    struct wakeup_table *wakeups;
};

/* Adds a loop to the trace, and sets the `pid` and `process_name` of its `identity`. */
struct stream *process_context_open_stream(const struct process_context *context,
                                           struct loop_identity identity);
void process_context_close_stream(const struct process_context *context, struct stream *stream);
