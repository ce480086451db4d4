#include "live_analyzer.h"

#include "analyzer/timeline/builder.h"
#include "live_loop.h"

static_assert((int)EVENTS_PER_VISIT <= TIMELINE_MAX_EVENTS, "the builder accepts a whole visit");

struct live_analyzer {
    uint64_t threshold_ns;
    snapshot_handler handle_snapshot;
    void *data;

    /* Of the current trace */
    GHashTable *loops;                /* struct live_loop, by index */
    struct callback_table *callbacks; /* NULL until it has had an event */
    uint64_t lost_kernel_events;
};

struct live_analyzer *live_analyzer_new(uint64_t threshold_ns, snapshot_handler handle_snapshot,
                                        void *data)
{
    struct live_analyzer analyzer = {threshold_ns, handle_snapshot, data,
                                     g_hash_table_new(nullptr, nullptr)};
    return g_memdup2(&analyzer, sizeof analyzer);
}

void live_analyzer_free(struct live_analyzer *analyzer)
{
    g_hash_table_unref(analyzer->loops);
    g_free(analyzer);
}

static void on_events(void *data, const struct trace *trace, uint32_t index,
                      const struct event *events, size_t count)
{
    struct live_analyzer *analyzer = data;
    struct live_loop *loop = g_hash_table_lookup(analyzer->loops, GUINT_TO_POINTER(index));
    if (!analyzer->callbacks)
        analyzer->callbacks = callback_table_new(trace);
    if (!loop) {
        loop = live_loop_new(trace, index, analyzer->threshold_ns, analyzer->callbacks);
        g_hash_table_insert(analyzer->loops, GUINT_TO_POINTER(index), loop);
    }
    live_loop_process_events(loop, events, count);
}

static gboolean fill_snapshot_or_remove(void *index, void *loop, void *snapshot)
{
    return !live_loop_fill_snapshot(loop, snapshot);
}

static void gather_calls(void *data, void *context)
{
    const struct callback *callback = data;
    struct snapshot *snapshot = context;
    if (callback->times.run.count == 0)
        return;
    call_times_merge(&snapshot->queues[callback->queue], &callback->times);
    g_ptr_array_add(snapshot->callbacks, data);
}

static void on_watermark(void *data, const struct trace *trace, uint64_t time_ns, bool is_last)
{
    struct live_analyzer *analyzer = data;
    struct snapshot snapshot;
    snapshot_init(&snapshot, trace, time_ns);
    snapshot.is_last = is_last;
    snapshot.lost_event_count = trace->lost_kernel_events - analyzer->lost_kernel_events;
    analyzer->lost_kernel_events = is_last ? 0 : trace->lost_kernel_events;
    g_hash_table_foreach_remove(analyzer->loops, fill_snapshot_or_remove, &snapshot);
    if (analyzer->callbacks)
        callback_table_foreach(analyzer->callbacks, gather_calls, &snapshot);
    analyzer->handle_snapshot(&snapshot, analyzer->data);
    for (guint i = 0; i < snapshot.callbacks->len; i++)
        callback_reset_times(snapshot.callbacks->pdata[i]);
    snapshot_clear(&snapshot);
    if (is_last && analyzer->callbacks)
        g_ptr_array_unref(callback_table_finish(g_steal_pointer(&analyzer->callbacks)));
}

struct live_handlers live_analyzer_get_handlers(struct live_analyzer *analyzer)
{
    return (struct live_handlers){on_events, on_watermark, analyzer};
}
