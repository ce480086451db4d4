/* Converts the kernel's messages about a loop thread to trace events. */
#pragma once

#include "reason_table.h"
#include "stream.h"
#include "tracer/symbolize/code_map.h"
#include "tracer/symbolize/frame_table.h"

struct kernel_event_context {
    struct frame_table *frames;
    struct reason_table *reasons;
    int64_t clock_offset_ns; /* from the kernel's clock to the tracer's */
    uint64_t flush_ns;       /* when ongoing off-CPU intervals were last requested */
};

/* `message` is a sample, an off-CPU interval, a sleep or an arrival. */
void kernel_events_add(const struct kernel_event_context *context, struct code_map *code,
                       struct stream *stream, const struct message *message);
