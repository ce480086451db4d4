#include "raw_trace.h"

#include "support.h"

#include <zstd.h>

struct raw_trace raw_trace_open(const char *path)
{
    FILE *file = fopen(path, "w");
    cr_assert_not_null(file);
    fwrite(&(struct file_header){TRACE_MAGIC, TRACE_VERSION}, sizeof(struct file_header), 1, file);
    return (struct raw_trace){file};
}

void raw_trace_add_chunk(struct raw_trace *trace, uint32_t type, const void *payload, size_t size)
{
    size_t capacity = ZSTD_compressBound(size);
    g_autofree void *compressed = g_malloc(capacity);
    struct chunk_header header = {.type = type,
                                  .size = ZSTD_compress(compressed, capacity, payload, size, 1)};
    header.checksum = chunk_compute_checksum(trace->chunk_count++, &header, compressed);
    fwrite(&header, sizeof header, 1, trace->file);
    fwrite(compressed, header.size, 1, trace->file);
}
