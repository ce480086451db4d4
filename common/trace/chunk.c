#include "chunk.h"

#include <zstd.h>

struct chunk chunk_new(void)
{
    return (struct chunk){.compressed = g_byte_array_sized_new(1),
                          .payload = g_byte_array_sized_new(1)};
}

void chunk_clear(struct chunk *chunk)
{
    g_byte_array_unref(chunk->compressed);
    g_byte_array_unref(chunk->payload);
}

bool chunk_read(struct chunk *chunk, FILE *file)
{
    if (fread(&chunk->header, sizeof chunk->header, 1, file) != 1 ||
        chunk->header.size > MAX_CHUNK_BYTES)
        return false;
    g_byte_array_set_size(chunk->compressed, chunk->header.size);
    return fread(chunk->compressed->data, 1, chunk->header.size, file) == chunk->header.size;
}

bool chunk_decompress(struct chunk *chunk)
{
    unsigned long long size =
        ZSTD_getFrameContentSize(chunk->compressed->data, chunk->compressed->len);
    if (size > MAX_CHUNK_BYTES)
        return false;
    g_byte_array_set_size(chunk->payload, (guint)size);
    return ZSTD_decompress(chunk->payload->data, size, chunk->compressed->data,
                           chunk->compressed->len) == size;
}

struct column_limits chunk_get_limits(const struct trace *trace, const struct trace_loop *loop)
{
    return (struct column_limits){loop->sites->len, trace->stacks->len, trace->reasons->len};
}

bool chunk_visit_events(struct chunk *chunk, const struct trace *trace, event_visitor visit,
                        void *data)
{
    struct column_limits limits =
        chunk_get_limits(trace, trace_get_loop(trace, chunk->header.loop));
    struct column_decoder columns;
    struct event events[EVENTS_PER_VISIT];
    ssize_t count = -1;
    if (chunk_decompress(chunk) &&
        column_decoder_open(&columns, chunk->payload->data, chunk->payload->len))
        while ((count = column_decoder_read(&columns, limits, events, EVENTS_PER_VISIT)) > 0)
            visit(events, count, data);
    return count == 0;
}
