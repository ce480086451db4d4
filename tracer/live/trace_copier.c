#include "trace_copier.h"

#include "common/trace/chunk.h"
#include "tracer/loops/reason_table.h"
#include "tracer/symbolize/frame_table.h"

struct trace_copier {
    struct trace_writer *writer;
    struct frame_table *frames;
    struct reason_table *reasons;
    GHashTable *ids; /* new id + 1, by the address of the source metadata */
    GByteArray *payload;

    /* The current loop */
    const struct trace *trace;
    uint32_t loop;
    struct loop_writer *out;
    uint32_t *sites; /* new site id + 1, by source site id */
    uint64_t resume_ns;
};

struct trace_copier *trace_copier_new(FILE *file, const struct trace *source,
                                      uint64_t lost_kernel_events)
{
    struct trace_writer *writer = trace_writer_new(file, source->command);
    struct trace_copier copier = {writer, frame_table_new(writer), reason_table_new(writer),
                                  g_hash_table_new(nullptr, nullptr), g_byte_array_new()};
    if (lost_kernel_events)
        trace_writer_record_loss(writer, lost_kernel_events);
    if (source->unsupported_runtime.name)
        trace_writer_record_unsupported_runtime(writer, source->unsupported_runtime);
    return g_memdup2(&copier, sizeof copier);
}

int trace_copier_finish(struct trace_copier *copier)
{
    int error = trace_writer_finish(copier->writer);
    frame_table_free(copier->frames);
    reason_table_free(copier->reasons);
    g_hash_table_unref(copier->ids);
    g_byte_array_unref(copier->payload);
    g_free(copier);
    return error;
}

typedef uint32_t (*declare_function)(struct trace_copier *copier, const void *metadata);

static uint32_t map_id(struct trace_copier *copier, const void *metadata, declare_function declare)
{
    uint32_t id_plus_one = GPOINTER_TO_UINT(g_hash_table_lookup(copier->ids, metadata));
    if (!id_plus_one) {
        id_plus_one = declare(copier, metadata) + 1;
        g_hash_table_insert(copier->ids, (void *)metadata, GUINT_TO_POINTER(id_plus_one));
    }
    return id_plus_one - 1;
}

static uint32_t declare_frame(struct trace_copier *copier, const void *frame)
{
    return frame_table_intern_named(copier->frames, frame);
}

static uint32_t map_frame(struct trace_copier *copier, uint32_t frame)
{
    return map_id(copier, trace_get_frame(copier->trace, frame), declare_frame);
}

static uint32_t declare_stack(struct trace_copier *copier, const void *metadata)
{
    const GArray *stack = metadata;
    g_autofree uint32_t *frames = g_new(uint32_t, stack->len);
    for (guint i = 0; i < stack->len; i++)
        frames[i] = map_frame(copier, g_array_index(stack, uint32_t, i));
    return frame_table_intern_stack(copier->frames, frames, stack->len);
}

static uint32_t declare_reason(struct trace_copier *copier, const void *reason)
{
    return reason_table_get(copier->reasons, *(const struct off_cpu_reason *)reason);
}

static uint32_t map_site(struct trace_copier *copier, uint32_t id)
{
    if (G_UNLIKELY(!copier->sites[id])) {
        const struct site *site =
            trace_loop_get_site(trace_get_loop(copier->trace, copier->loop), id);
        copier->sites[id] = 1 + loop_writer_add_site(copier->out, site->queue, site->source,
                                                     map_frame(copier, site->callback),
                                                     map_frame(copier, site->scheduler));
    }
    return copier->sites[id] - 1;
}

static void renumber_event(struct trace_copier *copier, struct event *event)
{
    const struct trace *trace = copier->trace;
    if (event_has_site(event->kind))
        event->site = map_site(copier, event->site);
    else if (event_has_stack(event->kind) && event->stack)
        event->stack = map_id(copier, trace_get_stack(trace, event->stack), declare_stack);
    if (event->kind == EVENT_OFF_CPU)
        event->reason = map_id(copier, trace_get_reason(trace, event->reason), declare_reason);
}

static void write_initial_gap(struct trace_copier *copier, uint64_t first_ns)
{
    loop_writer_add_events(copier->out,
                           &(struct event){MIN(copier->resume_ns, first_ns), .kind = EVENT_GAP}, 1);
    copier->resume_ns = 0;
}

/* Skips leading out-of-order events, which refer to events that were evicted. */
static void copy_events(struct event *events, size_t count, void *data)
{
    struct trace_copier *copier = data;
    for (; copier->resume_ns && count && event_is_out_of_order(events->kind); count--)
        events++;
    if (copier->resume_ns && count)
        write_initial_gap(copier, events->time_ns);
    for (size_t i = 0; i < count; i++)
        renumber_event(copier, &events[i]);
    loop_writer_add_events(copier->out, events, count);
}

void trace_copier_begin_loop(struct trace_copier *copier, const struct trace *trace, uint32_t loop,
                             uint64_t resume_ns)
{
    const struct trace_loop *source = trace_get_loop(trace, loop);
    copier->trace = trace;
    copier->loop = loop;
    copier->out = loop_writer_new(
        copier->writer, (struct loop_identity){source->pid, source->tid, source->worker_count,
                                               source->kind, source->process_name,
                                               source->recorded_queues, source->repeats_timers});
    copier->sites = g_new0(uint32_t, source->sites->len);
    copier->resume_ns = resume_ns;
}

void trace_copier_add_chunk(struct trace_copier *copier, GByteArray *compressed)
{
    struct chunk chunk = {{.loop = copier->loop}, compressed, copier->payload};
    chunk_visit_events(&chunk, copier->trace, copy_events, copier);
}

void trace_copier_end_loop(struct trace_copier *copier, uint64_t end_ns)
{
    if (end_ns)
        copy_events(&(struct event){end_ns, .kind = EVENT_RECORDING_END}, 1, copier);
    loop_writer_close(copier->out);
    g_free(copier->sites);
}
