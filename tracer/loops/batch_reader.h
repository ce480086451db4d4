/* Reads the batches of one loop in order, from the capture backend or from the loop's memfd. */
#pragma once

#include "process_context.h"

struct batch_reader;

/* Returns the existing stream of thread `tid` and transfers its ownership, or returns NULL. */
typedef struct stream *(*stream_finder)(void *data, pid_t tid);

/*
 * Opens the batch file at `path`. If `was_running`, the loop predates the recording and is recorded
 * from now. On failure, returns NULL and sets errno: EAGAIN until the emitter has initialized the
 * batch, and EPROTO if the batch version is not supported.
 */
struct batch_reader *batch_reader_open(const struct process_context *process, const char *path,
                                       bool was_running, stream_finder find_stream, void *data);

/* Reads the rest of the batch, and ends the loop at `time_ns` unless it has ended by itself. */
void batch_reader_close(struct batch_reader *reader, uint64_t time_ns);

/* Without eBPF: reads the thread's scheduler counters. Returns false if it has exited. */
bool batch_reader_poll_thread(struct batch_reader *reader);

pid_t batch_reader_get_tid(const struct batch_reader *reader);

/* Returns whether the agent records every poll, so that the capture backend does not have to. */
bool batch_reader_counts_polls(const struct batch_reader *reader);
const struct loop_registration *batch_reader_get_registration(const struct batch_reader *reader);
struct stream *batch_reader_get_stream(const struct batch_reader *reader);
bool batch_reader_has_ended(const struct batch_reader *reader);

/* Decodes a full batch from the capture backend. */
void batch_reader_process_batch(struct batch_reader *reader, const struct batch *batch);

/*
 * To bring the trace up to date: capture a snapshot of the open batch; drain the backend, which
 * holds all earlier batches; and flush. Batches after a final snapshot are ignored.
 */
void batch_reader_capture_snapshot(struct batch_reader *reader);
void batch_reader_capture_final_snapshot(struct batch_reader *reader);
void batch_reader_flush(struct batch_reader *reader);

/* Call before the process's mappings change: decodes the open batch with the old mappings. */
void batch_reader_invalidate_addresses(struct batch_reader *reader);

/* Suspend ends the loop in the current trace, after a flush. Resume continues it in the next. */
void batch_reader_suspend(struct batch_reader *reader);
void batch_reader_resume(struct batch_reader *reader);
