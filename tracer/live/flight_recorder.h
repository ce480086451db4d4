/* A bounded buffer of the most recent compressed chunks of a live recording. */
#pragma once

#include "common/trace/chunk.h"

/* The time of a chunk's last event, and whether the chunk ends its loop. */
struct chunk_extent {
    uint64_t last_ns; /* 0 if all of its events are out of order */
    bool is_end;
};

struct flight_recorder;

/* Retains the last `span_ns`, or less if that exceeds `max_bytes`. */
struct flight_recorder *flight_recorder_new(uint64_t span_ns, size_t max_bytes);
void flight_recorder_free(struct flight_recorder *recorder);

/* Copies `chunk`, and holds a reference to `trace` while its metadata is needed. */
void flight_recorder_add_chunk(struct flight_recorder *recorder, struct trace *trace,
                               const struct chunk *chunk, struct chunk_extent extent);
void flight_recorder_add_loss(struct flight_recorder *recorder, uint64_t kernel_events);

/* Call when all events up to `time_ns` have been added. */
void flight_recorder_advance_watermark(struct flight_recorder *recorder, uint64_t time_ns);

bool flight_recorder_is_empty(const struct flight_recorder *recorder);

/* Writes a self-contained trace. `recorder` must not be empty. Returns 0 or a write's errno. */
int flight_recorder_write(const struct flight_recorder *recorder, FILE *file);
