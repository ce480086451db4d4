/* Reads a trace. Opening checks every chunk and loads the metadata; events are read per loop. */
#pragma once

#include "common/base/error.h"
#include "trace.h"

struct trace *trace_open(const char *path, GError **error);

/* A position in one loop's events. The trace must outlive it. */
struct event_cursor;

struct event_cursor *event_cursor_new(const struct trace *trace, const struct trace_loop *loop);
void event_cursor_free(struct event_cursor *cursor);
uint32_t event_cursor_get_chunks_read(const struct event_cursor *cursor);

/* Returns the number of events read, 0 at the end, or -1 on an error. */
ssize_t event_cursor_read(struct event_cursor *cursor, struct event *events, size_t capacity,
                          GError **error);
