/* One chunk of a trace, as it is read. */
#pragma once

#include "columns.h"
#include "format.h"
#include "trace.h"

#include <glib.h>
#include <stdio.h>

struct chunk {
    struct chunk_header header;
    GByteArray *compressed;
    GByteArray *payload;
};

struct chunk chunk_new(void);
void chunk_clear(struct chunk *chunk);

/* Reads `header` and `compressed`. Returns false if the chunk is incomplete or too large. */
bool chunk_read(struct chunk *chunk, FILE *file);

/* Fills in `payload`. Returns false if `compressed` is malformed. */
bool chunk_decompress(struct chunk *chunk);

enum {
    EVENTS_PER_VISIT = 256,
};

/* Returns the numbers of sites, stacks and reasons that the events of `loop` may refer to. */
struct column_limits chunk_get_limits(const struct trace *trace, const struct trace_loop *loop);

/* The visitor may change the events. */
typedef void (*event_visitor)(struct event *events, size_t count, void *data);

/* Decompresses a chunk of events and passes them to `visit`. Returns false if it is malformed. */
bool chunk_visit_events(struct chunk *chunk, const struct trace *trace, event_visitor visit,
                        void *data);
