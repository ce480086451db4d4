/* The metadata of a trace. Frames, stacks, reasons and loops do not move as more are added. */
#pragma once

#include "event.h"
#include "frame.h"
#include "off_cpu_reason.h"

#include <glib.h>
#include <stdio.h>

/* A callback in a queue, and the call site that scheduled it. Both are frame indexes. */
struct site {
    uint32_t callback;
    uint32_t scheduler;
    enum queue queue;
    enum source source;
};

struct chunk_index_entry {
    uint64_t offset; /* in the file */
    uint32_t checksum;
};

struct trace_loop {
    uint32_t pid;
    uint32_t tid;
    uint32_t worker_count;    /* in its thread pool */
    uint32_t recorded_queues; /* 1 << queue, for each queue whose callbacks all have records */
    bool repeats_timers; /* its timers phase may run again at once if a tick in it sets a timer */
    char *kind;
    char *process_name;
    GArray *sites;             /* struct site */
    GArray *chunks;            /* struct chunk_index_entry */
    uint64_t compressed_bytes; /* of `chunks` */
};

struct trace {
    char *path; /* `path` and `file` are NULL for a live stream */
    FILE *file;
    uint32_t format_version;
    char *command;
    bool is_truncated;
    bool is_in_process; /* recorded without eBPF */
    uint64_t event_chunk_count;
    GPtrArray *frames;  /* struct frame */
    GPtrArray *stacks;  /* each a GArray of frame indexes, innermost first */
    GPtrArray *reasons; /* struct off_cpu_reason */
    GStringChunk *strings;
    uint64_t lost_kernel_events;
    struct runtime_version unsupported_runtime; /* its `name` is NULL if there is none */
    GPtrArray *loops;                           /* struct trace_loop */
};

struct trace *trace_new(void);

/* A trace is reference counted. trace_unref() accepts NULL. */
struct trace *trace_ref(struct trace *trace);
void trace_unref(struct trace *trace);

/* Drops the text of every source line, so that no report can show it. */
void trace_remove_source_text(struct trace *trace);

/* Returns one frame with a `map_error` for each file that has one. The caller frees the array. */
GPtrArray *trace_list_map_errors(const struct trace *trace);

typedef struct trace trace_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace_t, trace_unref)

static inline const struct frame *trace_get_frame(const struct trace *trace, uint32_t index)
{
    return trace->frames->pdata[index];
}

/* `stack_id` is the `stack` of an event. Returns NULL if it is 0. */
static inline const GArray *trace_get_stack(const struct trace *trace, uint32_t stack_id)
{
    return stack_id ? trace->stacks->pdata[stack_id - 1] : nullptr;
}

static inline const struct off_cpu_reason *trace_get_reason(const struct trace *trace,
                                                            uint32_t index)
{
    return trace->reasons->pdata[index];
}

static inline const struct trace_loop *trace_get_loop(const struct trace *trace, uint32_t index)
{
    return trace->loops->pdata[index];
}

static inline const struct site *trace_loop_get_site(const struct trace_loop *loop, uint32_t index)
{
    return &g_array_index(loop->sites, struct site, index);
}

static inline const struct site *trace_get_site(const struct trace *trace, uint32_t loop,
                                                uint32_t index)
{
    return trace_loop_get_site(trace_get_loop(trace, loop), index);
}
