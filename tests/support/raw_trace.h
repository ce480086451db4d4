/* Writes a trace chunk by chunk, for content that the trace writer does not produce. */
#pragma once

#include "common/trace/format.h"

#include <stdio.h>

struct raw_trace {
    FILE *file;
    uint32_t chunk_count;
};

/* Creates `path` and writes the file header. The caller closes `file`. */
struct raw_trace raw_trace_open(const char *path);

/* Compresses `payload` and appends it as a chunk of loop 0. */
void raw_trace_add_chunk(struct raw_trace *trace, uint32_t type, const void *payload, size_t size);
