/* Merges one loop's own events with the kernel's by time, and writes them to the trace. */
#pragma once

#include "bpf/messages.h"
#include "common/trace/writer.h"
#include "totals.h"

enum {
    DESCRIPTOR_LIMIT = 1 << 24,
};

struct stream;

/* Takes ownership of `writer`. Events lost in a gap are counted in `totals`. */
struct stream *stream_new(struct loop_writer *writer, struct totals *totals);

/* Discards the pending kernel events, and closes the writer. */
void stream_close(struct stream *stream);

struct loop_writer *stream_get_writer(const struct stream *stream);

/* `events` are sorted, and a gap is passed alone. They arrive long after the kernel's. */
void stream_add_loop_events(struct stream *stream, const struct event *events, size_t count);

/*
 * Buffers `event` until the loop's events reach its time. Events may arrive in any order. EVENT_GAP
 * means that polls are missing from its time to the next EVENT_WAKE.
 */
void stream_add_kernel_event(struct stream *stream, struct event event);

/* Call once for each arrival. False if the socket had unread data, or fd >= DESCRIPTOR_LIMIT. */
bool stream_is_first_unread(struct stream *stream, const struct arrival_message *arrival);
void stream_add_arrival(struct stream *stream, const struct arrival_message *arrival,
                        uint64_t time_ns);

/* Call when all of the loop's events up to `time_ns` have been added. */
void stream_advance_watermark(struct stream *stream, uint64_t time_ns);
