/* The live recorder thread writes the pipe, so malformed input is a bug. */
#include "live_reader.h"

#include "common/trace/metadata.h"

#include <string.h>

struct live_reader {
    FILE *pipe;
    struct flight_recorder *flight_recorder;
    struct live_handlers handlers;
    struct chunk chunk;
    GHashTable *ended_loops; /* a set of loop ids */
    struct trace *trace;     /* NULL between traces */
    uint64_t watermark_ns;
    struct runtime_version unsupported_runtime; /* reported only in a process's first trace */
};

struct live_reader *live_reader_new(FILE *pipe, struct flight_recorder *flight_recorder,
                                    struct live_handlers handlers)
{
    struct live_reader reader = {pipe, flight_recorder, handlers, chunk_new(),
                                 g_hash_table_new(nullptr, nullptr)};
    return g_memdup2(&reader, sizeof reader);
}

void live_reader_free(struct live_reader *reader)
{
    chunk_clear(&reader->chunk);
    g_hash_table_unref(reader->ended_loops);
    trace_unref(reader->trace);
    g_free(reader);
}

struct chunk_context {
    const struct live_reader *reader;
    struct chunk_extent extent;
};

static void dispatch_events(struct event *events, size_t count, void *data)
{
    struct chunk_context *context = data;
    const struct live_reader *reader = context->reader;
    struct chunk_extent extent = context->extent;
    for (const struct event *event = events; event < events + count; event++) {
        extent.last_ns = event_is_out_of_order(event->kind) ? extent.last_ns : event->time_ns;
        extent.is_end |= event->kind == EVENT_CLOSE || event->kind == EVENT_RECORDING_END;
    }
    context->extent = extent;
    reader->handlers.on_events(reader->handlers.data, reader->trace, reader->chunk.header.loop,
                               events, count);
}

/* As in a trace file, events after a loop's end are ignored. */
static bool process_events_chunk(struct live_reader *reader)
{
    struct chunk_context context = {reader};
    void *loop = GUINT_TO_POINTER(reader->chunk.header.loop);
    if (g_hash_table_contains(reader->ended_loops, loop))
        return true;
    if (!chunk_visit_events(&reader->chunk, reader->trace, dispatch_events, &context))
        return false;
    if (context.extent.is_end)
        g_hash_table_add(reader->ended_loops, loop);
    flight_recorder_add_chunk(reader->flight_recorder, reader->trace, &reader->chunk,
                              context.extent);
    return true;
}

static void dispatch_watermark(struct live_reader *reader, bool is_last)
{
    reader->handlers.on_watermark(reader->handlers.data, reader->trace, reader->watermark_ns,
                                  is_last);
}

static bool process_chunk(struct live_reader *reader)
{
    struct chunk *chunk = &reader->chunk;
    if (chunk->header.type == CHUNK_EVENTS)
        return process_events_chunk(reader);
    if (chunk->header.type == CHUNK_WATERMARK) {
        memcpy(&reader->watermark_ns, chunk->compressed->data, sizeof reader->watermark_ns);
        flight_recorder_advance_watermark(reader->flight_recorder, reader->watermark_ns);
        dispatch_watermark(reader, false);
        return true;
    }
    uint64_t lost_before = reader->trace->lost_kernel_events;
    if (!chunk_decompress(chunk) || !metadata_apply(reader->trace, chunk->payload))
        return false;
    flight_recorder_add_loss(reader->flight_recorder,
                             reader->trace->lost_kernel_events - lost_before);
    if (chunk->header.type == CHUNK_END) {
        dispatch_watermark(reader, true);
        struct runtime_version runtime = reader->trace->unsupported_runtime;
        reader->unsupported_runtime = (struct runtime_version){g_intern_string(runtime.name),
                                                               g_intern_string(runtime.version)};
        g_clear_pointer(&reader->trace, trace_unref);
        g_hash_table_remove_all(reader->ended_loops);
    }
    return true;
}

bool live_reader_read(struct live_reader *reader)
{
    if (!reader->trace) {
        if (fread(&(struct file_header){}, sizeof(struct file_header), 1, reader->pipe) != 1)
            return false;
        reader->trace = trace_new();
        reader->trace->unsupported_runtime = reader->unsupported_runtime;
    }
    bool is_well_formed = chunk_read(&reader->chunk, reader->pipe) && process_chunk(reader);
    g_assert(is_well_formed);
    return true;
}
