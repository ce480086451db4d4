#include "reader.h"

#include "chunk.h"
#include "columns.h"
#include "format_1.h"
#include "metadata.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

/* Real metadata compresses about 10:1, but a decompression bomb reaches 10,000:1. */
enum {
    METADATA_BASE_QUOTA_BYTES = 4 << 20,
    MAX_METADATA_EXPANSION = 256,
};

struct event_cursor {
    const struct trace *trace;
    const struct trace_loop *loop;
    uint32_t chunks_read;
    uint64_t offset;
    struct chunk chunk;
    struct column_decoder columns;
};

static bool fail_damaged(const struct trace *trace, uint64_t offset, GError **error)
{
    return set_error(error, FAILURE_INPUT,
                     "%s is damaged: the chunk at byte %" PRIu64 " is malformed, or past a limit",
                     trace->path, offset);
}

static bool read_header(struct trace *trace, GError **error)
{
    struct stat info;
    struct file_header header;
    if (fstat(fileno(trace->file), &info) != 0 || !S_ISREG(info.st_mode))
        return set_error(error, FAILURE_INPUT, "%s is not a trace: it is not a regular file",
                         trace->path);
    size_t size = fread(&header, 1, sizeof header, trace->file);
    if (size == 0)
        return set_error(error, FAILURE_INPUT, "%s is not a loopscope trace: it is empty",
                         trace->path);
    if (memcmp(header.magic, TRACE_MAGIC, MIN(size, sizeof header.magic)) != 0)
        return set_error(
            error, FAILURE_INPUT,
            "%s is not a loopscope trace: it does not start with the signature of the format",
            trace->path);
    if (size < sizeof header || header.version == 0)
        return set_error(error, FAILURE_INPUT, "%s is truncated or damaged within its header",
                         trace->path);
    if (header.version > TRACE_VERSION)
        return set_error(
            error, FAILURE_INPUT,
            "%s is from a newer loopscope: it has format version %u, and this one reads up "
            "to version %d",
            trace->path, header.version, TRACE_VERSION);
    trace->format_version = header.version;
    return true;
}

static bool process_chunk(struct trace *trace, struct chunk *chunk, uint64_t offset,
                          int64_t *metadata_quota_bytes)
{
    const struct chunk_header *header = &chunk->header;
    *metadata_quota_bytes += (int64_t)(sizeof *header + header->size) * MAX_METADATA_EXPANSION;
    if (header->type == CHUNK_EVENTS && header->loop < trace->loops->len) {
        struct trace_loop *loop = trace->loops->pdata[header->loop];
        g_array_append_vals(loop->chunks, &(struct chunk_index_entry){offset, header->checksum}, 1);
        loop->compressed_bytes += header->size;
        trace->event_chunk_count++;
        return true;
    }
    if (header->type & CHUNK_OPTIONAL_BIT)
        return true;
    trace->is_truncated = header->type != CHUNK_END;
    return (header->type == CHUNK_METADATA || header->type == CHUNK_END) &&
           chunk_decompress(chunk) && (*metadata_quota_bytes -= chunk->payload->len) >= 0 &&
           metadata_apply(trace, chunk->payload);
}

/* A chunk that is incomplete or fails its checksum is where the trace ends. */
static bool scan_chunks(struct trace *trace, struct chunk *chunk, GError **error)
{
    uint64_t offset = sizeof(struct file_header);
    int64_t metadata_quota_bytes = METADATA_BASE_QUOTA_BYTES;
    trace->is_truncated = true;
    for (uint32_t chunk_index = 0; trace->is_truncated && chunk_read(chunk, trace->file);
         chunk_index++) {
        if (chunk->header.checksum !=
            chunk_compute_checksum(chunk_index, &chunk->header, chunk->compressed->data))
            break;
        if (!process_chunk(trace, chunk, offset, &metadata_quota_bytes))
            return fail_damaged(trace, offset, error);
        offset += sizeof chunk->header + chunk->header.size;
    }
    if (ferror(trace->file))
        return set_errno_error(error, FAILURE_INPUT, "cannot read %s", trace->path);
    if (!trace->is_truncated && fgetc(trace->file) != EOF)
        return set_error(error, FAILURE_INPUT,
                         "%s is damaged: the trace ends at byte %" PRIu64
                         ", but the file has trailing data",
                         trace->path, offset);
    return true;
}

struct trace *trace_open(const char *path, GError **error)
{
    g_autoptr(trace_t) trace = trace_new();
    trace->path = g_strdup(path);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* opening a FIFO must not block */
    if (fd < 0 || !(trace->file = fdopen(fd, "r"))) {
        set_errno_error(error, FAILURE_INPUT, "cannot read %s", path);
        return nullptr;
    }
    struct chunk chunk = chunk_new();
    bool is_open = read_header(trace, error) && scan_chunks(trace, &chunk, error);
    chunk_clear(&chunk);
    if (!is_open)
        return nullptr;
    format_1_derive_fields(trace);
    if (!trace->command)
        trace->command = g_filename_display_basename(path);
    return g_steal_pointer(&trace);
}

struct event_cursor *event_cursor_new(const struct trace *trace, const struct trace_loop *loop)
{
    struct event_cursor cursor = {.trace = trace, .loop = loop, .chunk = chunk_new()};
    return g_memdup2(&cursor, sizeof cursor);
}

void event_cursor_free(struct event_cursor *cursor)
{
    if (cursor)
        chunk_clear(&cursor->chunk);
    g_free(cursor);
}

uint32_t event_cursor_get_chunks_read(const struct event_cursor *cursor)
{
    return cursor->chunks_read;
}

/* Another trace may have been copied over this one since it was opened. */
static bool open_next_chunk(struct event_cursor *cursor)
{
    struct chunk *chunk = &cursor->chunk;
    struct chunk_index_entry entry =
        g_array_index(cursor->loop->chunks, struct chunk_index_entry, cursor->chunks_read++);
    cursor->offset = entry.offset;
    return fseeko(cursor->trace->file, (off_t)cursor->offset, SEEK_SET) == 0 &&
           chunk_read(chunk, cursor->trace->file) && chunk->header.checksum == entry.checksum &&
           chunk_decompress(chunk) &&
           column_decoder_open(&cursor->columns, chunk->payload->data, chunk->payload->len);
}

ssize_t event_cursor_read(struct event_cursor *cursor, struct event *events, size_t capacity,
                          GError **error)
{
    struct column_limits limits = chunk_get_limits(cursor->trace, cursor->loop);
    for (;;) {
        ssize_t count = column_decoder_read(&cursor->columns, limits, events, capacity);
        if (count > 0 || (count == 0 && cursor->chunks_read == cursor->loop->chunks->len))
            return count;
        if (count < 0 || !open_next_chunk(cursor)) {
            fail_damaged(cursor->trace, cursor->offset, error);
            return -1;
        }
    }
}
