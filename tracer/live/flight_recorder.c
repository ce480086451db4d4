#include "flight_recorder.h"

#include "trace_copier.h"

enum {
    MAX_TRACES = 3,             /* whose metadata is retained */
    CHUNK_OVERHEAD_BYTES = 192, /* the allocations for one buffered chunk, without its data */
};

/* The buffered chunks of one loop. */
struct loop_chunk_queue {
    struct trace *trace;
    uint32_t loop;
    GQueue chunks;
    uint64_t dropped_until_ns; /* 0 if no chunk has been dropped */
    struct chunk_extent extent;
};

/* A chunk, or a watermark if `queue` is NULL. */
struct buffered_chunk {
    struct loop_chunk_queue *queue;
    GByteArray *compressed;
    uint64_t last_ns;
    uint64_t lost_before; /* the count of lost kernel events when it was added */
};

struct flight_recorder {
    uint64_t span_ns;
    size_t max_bytes;
    GQueue chunks;
    GQueue queues;           /* in the order that they began */
    GHashTable *open_queues; /* those that have not ended, by struct trace_loop */
    size_t bytes;
    uint64_t start_ns; /* the last watermark that was dropped */
    uint64_t end_ns;
    uint64_t lost;
};

struct flight_recorder *flight_recorder_new(uint64_t span_ns, size_t max_bytes)
{
    struct flight_recorder recorder = {span_ns, max_bytes,
                                       .open_queues = g_hash_table_new(nullptr, nullptr)};
    return g_memdup2(&recorder, sizeof recorder);
}

static void loop_chunk_queue_free(void *data)
{
    g_autofree struct loop_chunk_queue *queue = data;
    trace_unref(queue->trace);
}

static size_t get_buffered_size(const struct buffered_chunk *buffered)
{
    return CHUNK_OVERHEAD_BYTES + (buffered->compressed ? buffered->compressed->len : 0);
}

static void evict_oldest_chunk(struct flight_recorder *recorder)
{
    g_autofree struct buffered_chunk *buffered = g_queue_pop_head(&recorder->chunks);
    struct loop_chunk_queue *queue = buffered->queue;
    recorder->bytes -= get_buffered_size(buffered);
    if (!queue) {
        recorder->start_ns = buffered->last_ns;
        return;
    }
    g_byte_array_unref(buffered->compressed);
    g_queue_pop_head(&queue->chunks);
    queue->dropped_until_ns = MAX(queue->dropped_until_ns, buffered->last_ns);
    if (queue->extent.is_end && queue->chunks.length == 0) {
        g_queue_remove(&recorder->queues, queue);
        loop_chunk_queue_free(queue);
    }
}

void flight_recorder_free(struct flight_recorder *recorder)
{
    while (recorder->chunks.length)
        evict_oldest_chunk(recorder);
    g_queue_clear_full(&recorder->queues, loop_chunk_queue_free);
    g_hash_table_unref(recorder->open_queues);
    g_free(recorder);
}

static void enforce_size_limit(struct flight_recorder *recorder)
{
    while (recorder->bytes > recorder->max_bytes)
        evict_oldest_chunk(recorder);
}

static struct buffered_chunk *append_chunk(struct flight_recorder *recorder,
                                           struct buffered_chunk buffered)
{
    buffered.lost_before = recorder->lost;
    recorder->bytes += get_buffered_size(&buffered);
    g_queue_push_tail(&recorder->chunks, g_memdup2(&buffered, sizeof buffered));
    return g_queue_peek_tail(&recorder->chunks);
}

void flight_recorder_add_chunk(struct flight_recorder *recorder, struct trace *trace,
                               const struct chunk *chunk, struct chunk_extent extent)
{
    void *loop = (void *)trace_get_loop(trace, chunk->header.loop);
    struct loop_chunk_queue *queue = g_hash_table_lookup(recorder->open_queues, loop);
    if (!queue) {
        *(queue = g_new(struct loop_chunk_queue, 1)) =
            (struct loop_chunk_queue){trace_ref(trace), chunk->header.loop};
        g_queue_push_tail(&recorder->queues, queue);
        g_hash_table_insert(recorder->open_queues, loop, queue);
    }
    if (extent.is_end)
        g_hash_table_remove(recorder->open_queues, loop);
    queue->extent = extent.last_ns ? extent : queue->extent;
    GByteArray *compressed = g_byte_array_new_take(
        g_memdup2(chunk->compressed->data, chunk->compressed->len), chunk->compressed->len);
    g_queue_push_tail(
        &queue->chunks,
        append_chunk(recorder, (struct buffered_chunk){queue, compressed, extent.last_ns}));
    enforce_size_limit(recorder);
}

void flight_recorder_add_loss(struct flight_recorder *recorder, uint64_t kernel_events)
{
    recorder->lost += kernel_events;
}

static unsigned count_traces(const struct flight_recorder *recorder)
{
    unsigned count = 0;
    for (const GList *link = recorder->queues.head; link; link = link->next)
        count += !link->prev || ((const struct loop_chunk_queue *)link->data)->trace !=
                                    ((const struct loop_chunk_queue *)link->prev->data)->trace;
    return count;
}

/* Drops the oldest watermark and the chunks before it, if it has expired. */
static bool evict_oldest_period(struct flight_recorder *recorder)
{
    const GList *link = recorder->chunks.head;
    while (((const struct buffered_chunk *)link->data)->queue)
        link = link->next;
    uint64_t watermark_ns = ((const struct buffered_chunk *)link->data)->last_ns;
    if (!link->next || (watermark_ns + recorder->span_ns > recorder->end_ns &&
                        count_traces(recorder) <= MAX_TRACES))
        return false;
    while (((const struct buffered_chunk *)g_queue_peek_head(&recorder->chunks))->queue)
        evict_oldest_chunk(recorder);
    evict_oldest_chunk(recorder);
    return true;
}

void flight_recorder_advance_watermark(struct flight_recorder *recorder, uint64_t time_ns)
{
    append_chunk(recorder, (struct buffered_chunk){.last_ns = recorder->end_ns = time_ns});
    while (evict_oldest_period(recorder))
        ;
    enforce_size_limit(recorder);
}

bool flight_recorder_is_empty(const struct flight_recorder *recorder)
{
    return recorder->queues.length == 0;
}

static void write_loop(const struct flight_recorder *recorder, const struct loop_chunk_queue *queue,
                       struct trace_copier *copier)
{
    uint64_t resume_ns = MAX(recorder->start_ns, queue->dropped_until_ns);
    trace_copier_begin_loop(copier, queue->trace, queue->loop,
                            queue->dropped_until_ns ? resume_ns : 0);
    for (const GList *link = queue->chunks.head; link; link = link->next)
        trace_copier_add_chunk(copier, ((const struct buffered_chunk *)link->data)->compressed);
    trace_copier_end_loop(copier,
                          queue->extent.is_end ? 0 : MAX(recorder->end_ns, queue->extent.last_ns));
}

int flight_recorder_write(const struct flight_recorder *recorder, FILE *file)
{
    const struct loop_chunk_queue *newest = recorder->queues.tail->data;
    const GList *oldest = recorder->chunks.head;
    uint64_t lost =
        oldest ? recorder->lost - ((const struct buffered_chunk *)oldest->data)->lost_before : 0;
    struct trace_copier *copier = trace_copier_new(file, newest->trace, lost);
    for (const GList *link = recorder->queues.head; link; link = link->next)
        write_loop(recorder, link->data, copier);
    return trace_copier_finish(copier);
}
