/*
 * Writes a trace. The caller's thread only encodes and compresses. Symbolization and file I/O,
 * which can block, run in order on the writer's thread.
 */
#pragma once

#include "event.h"
#include "frame.h"
#include "off_cpu_reason.h"

#include <stdio.h>

struct trace_writer;
struct loop_writer;

struct loop_identity {
    uint32_t pid;
    uint32_t tid;
    uint32_t worker_count;
    const char *kind; /* of target */
    const char *process_name;
    uint32_t recorded_queues; /* as in struct trace_loop */
    bool repeats_timers;      /* likewise */
};

/* Fills in a frame on the writer's thread, and frees `data`. */
typedef void (*frame_resolver)(void *data, struct frame *frame);

/* The caller keeps ownership of `file`, but must not use it until trace_writer_finish(). */
struct trace_writer *trace_writer_new(FILE *file, const char *command);

/* Ends the trace and frees the writer; close its loops first. Returns 0 or a write's errno. */
int trace_writer_finish(struct trace_writer *writer);
bool trace_writer_has_failed(struct trace_writer *writer);

/* The caller blocks while more than `bytes` are queued for the writer's thread. */
void trace_writer_limit_backlog(struct trace_writer *writer, size_t bytes);

/* Returns the total size of the metadata records written so far. */
size_t trace_writer_get_metadata_bytes(struct trace_writer *writer);

/* For a live stream: records that all events up to `time_ns` have been written. */
void trace_writer_add_watermark(struct trace_writer *writer, uint64_t time_ns);

/* Each returns the number by which sites, or events, refer to the new item. */
uint32_t trace_writer_add_frame(struct trace_writer *writer, frame_resolver resolve_frame,
                                void *data);
uint32_t trace_writer_add_stack(struct trace_writer *writer, const uint32_t *frames, size_t count);
uint32_t trace_writer_add_reason(struct trace_writer *writer, struct off_cpu_reason reason);
uint32_t loop_writer_add_site(struct loop_writer *loop, enum queue queue, enum source source,
                              uint32_t callback_frame, uint32_t scheduling_frame);

/* Records that `total` kernel events have been dropped so far. */
void trace_writer_record_loss(struct trace_writer *writer, uint64_t total);

void trace_writer_record_unsupported_runtime(struct trace_writer *writer,
                                             struct runtime_version runtime);

/* Records that the loops were traced without eBPF, and so without stacks or arrivals. */
void trace_writer_record_in_process(struct trace_writer *writer);

struct loop_writer *loop_writer_new(struct trace_writer *writer, struct loop_identity identity);

/* Events must be in order, with unused arguments 0. */
void loop_writer_add_events(struct loop_writer *loop, const struct event *events, size_t count);

/* Queues the current, partially filled chunk for writing. */
void loop_writer_flush(struct loop_writer *loop);
void loop_writer_close(struct loop_writer *loop);
