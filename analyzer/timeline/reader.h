/* Reads a loop's timeline from a trace file. */
#pragma once

#include "builder.h"

struct timeline_reader;

/* The trace must outlive the reader. */
struct timeline_reader *timeline_reader_new(const struct trace *trace,
                                            const struct trace_loop *loop);
void timeline_reader_free(struct timeline_reader *reader);

typedef struct timeline_reader timeline_reader_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(timeline_reader_t, timeline_reader_free)

/*
 * Points `*entries` at the next entries, valid until the next read. Returns their count, 0 at the
 * end, or -1 on an error.
 */
ssize_t timeline_reader_read(struct timeline_reader *reader, const struct timeline_entry **entries,
                             GError **error);
struct event_counts timeline_reader_get_counts(const struct timeline_reader *reader);
uint32_t timeline_reader_get_chunks_read(const struct timeline_reader *reader);
