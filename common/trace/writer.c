#include "writer.h"

#include "columns.h"
#include "format.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <zstd.h>

enum {
    COMPRESSION_LEVEL = 1,
    MAX_BACKLOG_BYTES = 32 << 20, /* past this the caller waits, and the kernel counts drops */
    BACKLOG_BYTES_PER_JOB = 128,
    METADATA_CHUNK_BYTES = 64 << 10,
    MAX_STRING_BYTES = 1024, /* keeps a fully escaped record much smaller than a chunk */
};

/*
 * Holds a metadata record, the input for one, or the payload of a chunk. Frames, stacks and sites
 * are built on the writer's thread: as Jansson values they would use ten times the memory.
 */
struct job {
    json_t *record;
    json_t *(*build_record)(const struct job *job);
    frame_resolver resolve_frame;
    void *frame_data;
    uint32_t *values;
    size_t value_count;
    GByteArray *chunk;
    uint32_t type; /* an enum chunk_type, or 0 if there is no chunk */
    uint32_t loop;
};

struct trace_writer {
    /* The caller's thread */
    GThreadPool *thread;
    ZSTD_CCtx *event_compressor;
    GByteArray *columns;
    size_t max_backlog_bytes;
    uint32_t frame_count;
    uint32_t stack_count;
    uint32_t reason_count;
    uint32_t loop_count;

    /* The writer's thread */
    FILE *file;
    GString *metadata; /* a line of JSON each */
    ZSTD_CCtx *metadata_compressor;
    uint32_t chunk_count;

    /* Both */
    GMutex lock;
    GCond backlog_shrank;
    size_t backlog_bytes;
    int error;
    size_t metadata_bytes;
};

struct loop_writer {
    struct trace_writer *writer;
    struct column_encoder *columns;
    uint32_t index;
    uint32_t site_count;
};

static const char *const queue_names[] = {QUEUE_NAMES};

static json_t *create_json_string(const char *bytes)
{
    g_autofree char *valid =
        bytes ? g_utf8_make_valid(bytes, strnlen(bytes, MAX_STRING_BYTES)) : nullptr;
    return valid ? json_string(valid) : nullptr;
}

static GByteArray *compress_payload(ZSTD_CCtx *compressor, const void *payload, size_t size)
{
    g_autofree uint8_t *compressed = g_malloc(ZSTD_compressBound(size));
    size_t compressed_size = ZSTD_compressCCtx(compressor, compressed, ZSTD_compressBound(size),
                                               payload, size, COMPRESSION_LEVEL);
    g_assert(!ZSTD_isError(compressed_size)); /* only memory can run out, as with any GLib call */
    return g_byte_array_new_take(g_memdup2(compressed, compressed_size), compressed_size);
}

static void write_bytes(struct trace_writer *writer, const void *bytes, size_t size)
{
    if (!trace_writer_has_failed(writer) && fwrite(bytes, 1, size, writer->file) != size)
        g_atomic_int_set(&writer->error, errno);
}

static void write_chunk(struct trace_writer *writer, enum chunk_type type, uint32_t loop,
                        const GByteArray *payload)
{
    struct chunk_header header = {.type = type, .loop = loop, .size = payload->len};
    header.checksum = chunk_compute_checksum(writer->chunk_count++, &header, payload->data);
    write_bytes(writer, &header, sizeof header);
    write_bytes(writer, payload->data, payload->len);
    if (!trace_writer_has_failed(writer) && fflush(writer->file) != 0)
        g_atomic_int_set(&writer->error, errno);
}

static void append_record(struct trace_writer *writer, json_t *record)
{
    g_autofree char *line = json_dumps(record, JSON_COMPACT);
    g_string_append_c(g_string_append(writer->metadata, line), '\n');
    g_atomic_pointer_add(&writer->metadata_bytes, strlen(line));
    json_decref(record);
}

static void write_metadata(struct trace_writer *writer, enum chunk_type type)
{
    GString *metadata = writer->metadata;
    if (metadata->len == 0 && type != CHUNK_END)
        return;
    g_autoptr(GByteArray) payload =
        compress_payload(writer->metadata_compressor, metadata->str, metadata->len);
    write_chunk(writer, type, 0, payload);
    g_string_truncate(metadata, 0);
}

static json_t *create_json_nonzero(uint32_t value)
{
    return value ? json_integer(value) : nullptr;
}

static json_t *build_function_object(const struct frame *frame)
{
    static const char *const category_names[] = {FRAME_CATEGORY_NAMES};
    return json_pack(
        "{s:o, s:o*, s:o*, s:I, s:o*, s:s, s:o*, s:s*, s:o*, s:o*, s:o*, s:o*, s:o*}", "function",
        create_json_string(frame->function), "text", create_json_string(frame->text), "file",
        create_json_string(frame->file), "line", (json_int_t)frame->line, "column",
        create_json_nonzero(frame->column), "owner", category_names[frame->category], "defined_at",
        create_json_nonzero(frame->defined_at), "language", frame->language, "defined_column",
        create_json_nonzero(frame->defined_column), "long_line",
        frame->is_on_long_line ? json_true() : nullptr, "short_path",
        create_json_string(frame->short_path), "map_error", create_json_string(frame->map_error),
        "generated_name", create_json_string(frame->generated_name));
}

static json_t *build_frame_record(const struct job *job)
{
    struct frame first = {};
    json_t *functions = json_array();
    job->resolve_frame(job->frame_data, &first);
    for (const struct frame *frame = &first; frame; frame = frame->inlined_into)
        json_array_append_new(functions, build_function_object(frame));
    json_t *record = json_pack("{s:s, s:o*, s:o}", "note", "frame", "module",
                               create_json_string(first.module), "functions", functions);
    frame_clear(&first);
    return record;
}

static json_t *build_stack_record(const struct job *job)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < job->value_count; i++)
        json_array_append_new(frames, json_integer(job->values[i]));
    return json_pack("{s:s, s:o}", "note", "stack", "frames", frames);
}

static json_t *build_site_record(const struct job *job)
{
    static const char *const sources[] = {SOURCE_NAMES};
    const uint32_t *site = job->values;
    return json_pack("{s:s, s:I, s:s, s:s, s:I, s:I}", "note", "site", "loop",
                     (json_int_t)job->loop, "queue", queue_names[site[0]], "source",
                     sources[site[1]], "callback", (json_int_t)site[2], "from",
                     (json_int_t)site[3]);
}

static size_t get_job_bytes(const struct job *job)
{
    return BACKLOG_BYTES_PER_JOB + job->value_count * sizeof *job->values +
           (job->chunk ? job->chunk->len : 0);
}

static void run_job(void *data, void *context)
{
    g_autofree struct job *job = data;
    g_autoptr(GByteArray) chunk = job->chunk;
    struct trace_writer *writer = context;
    if (!chunk)
        append_record(writer, job->record ? job->record : job->build_record(job));
    g_free(job->values);
    /* Metadata precedes the events that refer to it, so a truncated file is consistent. */
    if (chunk || writer->metadata->len >= METADATA_CHUNK_BYTES)
        write_metadata(writer, CHUNK_METADATA);
    if (chunk)
        write_chunk(writer, job->type, job->loop, chunk);

    g_mutex_lock(&writer->lock);
    writer->backlog_bytes -= get_job_bytes(job);
    g_cond_signal(&writer->backlog_shrank);
    g_mutex_unlock(&writer->lock);
}

static void submit_job(struct trace_writer *writer, struct job job)
{
    g_mutex_lock(&writer->lock);
    while (writer->backlog_bytes > writer->max_backlog_bytes)
        g_cond_wait(&writer->backlog_shrank, &writer->lock);
    writer->backlog_bytes += get_job_bytes(&job);
    g_mutex_unlock(&writer->lock);
    g_thread_pool_push(writer->thread, g_memdup2(&job, sizeof job), nullptr);
}

struct trace_writer *trace_writer_new(FILE *file, const char *command)
{
    struct trace_writer *writer = g_new0(struct trace_writer, 1);
    writer->file = file;
    writer->max_backlog_bytes = MAX_BACKLOG_BYTES;
    writer->metadata = g_string_new(nullptr);
    append_record(writer,
                  json_pack("{s:s, s:o}", "note", "command", "text", create_json_string(command)));
    writer->event_compressor = ZSTD_createCCtx();
    writer->metadata_compressor = ZSTD_createCCtx();
    writer->columns = g_byte_array_new();
    g_mutex_init(&writer->lock);
    g_cond_init(&writer->backlog_shrank);
    write_bytes(writer, &(struct file_header){TRACE_MAGIC, TRACE_VERSION},
                sizeof(struct file_header));
    write_metadata(writer, CHUNK_METADATA);
    writer->thread = g_thread_pool_new(run_job, writer, 1, true, nullptr);
    return writer;
}

int trace_writer_finish(struct trace_writer *writer)
{
    g_thread_pool_free(writer->thread, false, true);
    write_metadata(writer, CHUNK_END);
    int error = writer->error;
    g_string_free(writer->metadata, true);
    ZSTD_freeCCtx(writer->event_compressor);
    ZSTD_freeCCtx(writer->metadata_compressor);
    g_byte_array_unref(writer->columns);
    g_mutex_clear(&writer->lock);
    g_cond_clear(&writer->backlog_shrank);
    g_free(writer);
    return error;
}

bool trace_writer_has_failed(struct trace_writer *writer)
{
    return g_atomic_int_get(&writer->error) != 0;
}

void trace_writer_limit_backlog(struct trace_writer *writer, size_t bytes)
{
    writer->max_backlog_bytes = bytes;
}

size_t trace_writer_get_metadata_bytes(struct trace_writer *writer)
{
    return g_atomic_pointer_get(&writer->metadata_bytes);
}

void trace_writer_add_watermark(struct trace_writer *writer, uint64_t time_ns)
{
    GByteArray *payload =
        g_byte_array_new_take(g_memdup2(&time_ns, sizeof time_ns), sizeof time_ns);
    submit_job(writer, (struct job){.chunk = payload, CHUNK_WATERMARK});
}

uint32_t trace_writer_add_frame(struct trace_writer *writer, frame_resolver resolve_frame,
                                void *data)
{
    submit_job(writer, (struct job){.build_record = build_frame_record,
                                    .resolve_frame = resolve_frame,
                                    .frame_data = data});
    return writer->frame_count++;
}

uint32_t trace_writer_add_stack(struct trace_writer *writer, const uint32_t *frames, size_t count)
{
    submit_job(writer, (struct job){.build_record = build_stack_record,
                                    .values = g_memdup2(frames, count * sizeof *frames),
                                    .value_count = count});
    return ++writer->stack_count;
}

uint32_t trace_writer_add_reason(struct trace_writer *writer, struct off_cpu_reason reason)
{
    static const char *const state_names[] = {OFF_CPU_STATE_NAMES};
    json_t *record = json_pack("{s:s, s:s, s:s*, s:o*, s:o*, s:i}", "note", "reason", "absence",
                               state_names[reason.state], "syscall", reason.syscall, "object",
                               create_json_string(reason.wait_target), "waker",
                               create_json_string(reason.waker), "waker_tid", reason.waker_tid);
    submit_job(writer, (struct job){.record = record});
    return writer->reason_count++;
}

void trace_writer_record_loss(struct trace_writer *writer, uint64_t total)
{
    json_t *record = json_pack("{s:s, s:I}", "note", "loss", "total", (json_int_t)total);
    submit_job(writer, (struct job){.record = record});
}

void trace_writer_record_unsupported_runtime(struct trace_writer *writer,
                                             struct runtime_version runtime)
{
    json_t *record = json_pack("{s:s, s:s, s:s}", "note", "unsupported-runtime", "runtime",
                               runtime.name, "version", runtime.version);
    submit_job(writer, (struct job){.record = record});
}

void trace_writer_record_in_process(struct trace_writer *writer)
{
    submit_job(writer, (struct job){.record = json_pack("{s:s}", "note", "in-process")});
}

static json_t *build_queue_array(uint32_t mask)
{
    json_t *names = json_array();
    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
        if (mask & 1U << queue)
            json_array_append_new(names, json_string(queue_names[queue]));
    return names;
}

struct loop_writer *loop_writer_new(struct trace_writer *writer, struct loop_identity identity)
{
    json_t *record = json_pack("{s:s, s:i, s:I, s:I, s:s, s:o, s:o}", "note", "loop", "workers",
                               identity.worker_count, "pid", (json_int_t)identity.pid, "tid",
                               (json_int_t)identity.tid, "kind", identity.kind, "process",
                               create_json_string(identity.process_name), "recorded_queues",
                               build_queue_array(identity.recorded_queues));
    if (identity.repeats_timers)
        json_object_set_new(record, "repeats_timers", json_true());
    submit_job(writer, (struct job){.record = record});
    struct loop_writer loop = {writer, column_encoder_new(), .index = writer->loop_count++};
    return g_memdup2(&loop, sizeof loop);
}

uint32_t loop_writer_add_site(struct loop_writer *loop, enum queue queue, enum source source,
                              uint32_t callback_frame, uint32_t scheduling_frame)
{
    const uint32_t site[] = {queue, source, callback_frame, scheduling_frame};
    submit_job(loop->writer, (struct job){.build_record = build_site_record,
                                          .values = g_memdup2(site, sizeof site),
                                          .value_count = G_N_ELEMENTS(site),
                                          .loop = loop->index});
    return loop->site_count++;
}

void loop_writer_add_events(struct loop_writer *loop, const struct event *events, size_t count)
{
    for (size_t added_count = 0;
         (added_count +=
          column_encoder_add(loop->columns, events + added_count, count - added_count)) < count;)
        loop_writer_flush(loop);
}

void loop_writer_flush(struct loop_writer *loop)
{
    struct trace_writer *writer = loop->writer;
    GByteArray *payload = writer->columns;
    column_encoder_flush(loop->columns, payload);
    if (payload->len == 0)
        return;
    GByteArray *chunk = compress_payload(writer->event_compressor, payload->data, payload->len);
    submit_job(writer, (struct job){.chunk = chunk, CHUNK_EVENTS, .loop = loop->index});
}

void loop_writer_close(struct loop_writer *loop)
{
    loop_writer_flush(loop);
    column_encoder_free(loop->columns);
    g_free(loop);
}
