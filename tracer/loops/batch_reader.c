#include "batch_reader.h"

#include "batch_decoder.h"
#include "common/abi/call_names.h"
#include "common/base/clock.h"
#include "tracer/os/proc.h"
#include "tracer/os/target_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAX_SNAPSHOT_ATTEMPTS = 1000,
};

struct batch_reader {
    const struct process_context *process;
    int fd;
    pid_t tid;
    uint32_t worker_count;
    const struct loop_kind_ops *kind;
    uint32_t recorded_queues;
    bool repeats_timers;
    bool counts_polls;
    struct loop_registration registration;
    struct stream *stream;
    struct batch_decoder decoder;
    struct off_cpu_estimator estimator;
    GHashTable *sites;             /* struct site_key -> site index */
    GHashTable *interpreted_sites; /* the key's fields as one string -> site index */
    struct script_area *scripts;

    struct batch *snapshot; /* NULL if there is none */
    uint64_t snapshot_ns;
    bool is_final_snapshot;
    bool was_missing_batches; /* at the last flush, batches before the snapshot had not arrived */
    bool has_stale_sites;     /* the decoder holds site indexes of an earlier trace */
};

static guint hash_site(const void *key)
{
    const struct site_key *site = key;
    return (guint)(site->function * 31 + site->return_address);
}

static gboolean are_sites_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct site_key)) == 0;
}

static uint32_t intern_interpreted_frame(const struct batch_reader *reader,
                                         const struct site_key *key, uint32_t defined_at)
{
    if (g_str_equal(key->file, SYNTHETIC_FILE_NAME))
        return frame_table_intern_named(reader->process->frames,
                                        &(struct frame){(char *)key->name, .category = FRAME_LOOP});
    struct script_frame frame = {{(char *)key->name, (char *)key->file, key->line,
                                  .defined_at = defined_at, .column = key->column},
                                 script_area_find(reader->scripts, key->script_location)};
    return frame_table_intern_interpreted(reader->process->frames, reader->process->code, &frame);
}

/* The scheduler frame is unknown: finding it would cost a stack trace for each call. */
static uint32_t find_interpreted_site(struct batch_reader *reader, const struct site_key *key)
{
    g_autofree char *lookup_key = g_strdup_printf(
        "%u %u %u %u %llu %d %zu %s%s", key->queue, key->source, key->line, key->column,
        key->script_location.script, key->script_location.offsets.position, strlen(key->name),
        key->name, key->file);
    void *site_index;
    if (!g_hash_table_lookup_extended(reader->interpreted_sites, lookup_key, nullptr,
                                      &site_index)) {
        uint32_t scheduler = frame_table_intern_unknown(reader->process->frames);
        uint32_t frame = intern_interpreted_frame(reader, key, key->line);
        site_index = GUINT_TO_POINTER(loop_writer_add_site(
            stream_get_writer(reader->stream), key->queue, key->source, frame, scheduler));
        g_hash_table_insert(reader->interpreted_sites, g_steal_pointer(&lookup_key), site_index);
    }
    return GPOINTER_TO_UINT(site_index);
}

static uint32_t find_site(void *context, const struct site_key *key)
{
    struct batch_reader *reader = context;
    const struct process_context *process = reader->process;
    void *site_index;
    if (key->name)
        return find_interpreted_site(reader, key);
    if (!g_hash_table_lookup_extended(reader->sites, key, nullptr, &site_index)) {
        uint32_t callback = frame_table_intern_address(process->frames, process->code,
                                                       key->function, ADDRESS_FUNCTION);
        uint32_t scheduler = frame_table_intern_address(process->frames, process->code,
                                                        key->return_address, ADDRESS_RETURN);
        site_index = GUINT_TO_POINTER(loop_writer_add_site(
            stream_get_writer(reader->stream), key->queue, key->source, callback, scheduler));
        g_hash_table_insert(reader->sites, g_memdup2(key, sizeof *key), site_index);
    }
    return GPOINTER_TO_UINT(site_index);
}

static void add_frame(void *context, const struct site_key *key, uint32_t defined_at)
{
    struct batch_reader *reader = context;
    if (reader->estimator.depth < MAX_INTERPRETED_FRAMES)
        reader->estimator.stack[reader->estimator.depth++] =
            intern_interpreted_frame(reader, key, defined_at);
}

static void deliver_events(void *context, const struct event *events, size_t count)
{
    struct batch_reader *reader = context;
    if (count == 1 && events->kind == EVENT_GAP) /* event_count includes the lost events */
        reader->process->totals->events -= events->lost_count;
    stream_add_loop_events(reader->stream, events, count);
}

static void deliver_synthetic_event(struct batch_reader *reader, enum event_kind kind,
                                    uint64_t time_ns)
{
    reader->decoder.time_ns = MAX(reader->decoder.time_ns, time_ns);
    deliver_events(reader, &(struct event){.time_ns = reader->decoder.time_ns, .kind = kind}, 1);
}

static bool read_header(int fd, struct batch_header *header)
{
    return pread(fd, header, sizeof *header, 0) == sizeof *header;
}

/*
 * Copies a batch that the target may be filling: the copy is valid if the sequence is the same
 * before and after. A mapping would be no faster, and would raise SIGBUS if the file shrank.
 */
static bool read_snapshot(int fd, struct batch *batch)
{
    struct batch_header before;
    struct batch_header after;
    for (int i = 0; i < MAX_SNAPSHOT_ATTEMPTS; i++) {
        if (!read_header(fd, &before) || !read_header(fd, &batch->header))
            return false;
        size_t size = MIN(batch->header.used_words, BATCH_WORDS) * sizeof *batch->words;
        if (pread(fd, batch->words, size, sizeof before) != (ssize_t)size ||
            !read_header(fd, &after))
            return false;
        if (before.sequence == after.sequence)
            return true;
    }
    return false;
}

/* The events already in `batch` belong to an earlier recording. Keeps only its definitions. */
static void skip_earlier_events(struct batch_reader *reader, const struct batch *batch)
{
    reader->decoder.deliver_events = batch_decoder_discard_events;
    batch_decoder_decode(&reader->decoder, batch);
    reader->decoder.deliver_events = deliver_events;
    deliver_synthetic_event(reader, EVENT_GAP, clock_now_ns());
}

static struct batch_reader *create_reader(const struct process_context *process, int fd,
                                          const struct batch_header *header)
{
    struct batch_reader *reader = g_new0(struct batch_reader, 1);
    reader->process = process;
    reader->fd = fd;
    reader->scripts = script_area_new(fd);
    reader->tid = proc_find_thread(process->pid, (pid_t)header->tid);
    reader->sites = g_hash_table_new_full(hash_site, are_sites_equal, g_free, nullptr);
    reader->interpreted_sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    reader->registration = header->registration;
    reader->worker_count = header->worker_count;
    reader->kind = loop_kind_find_by_agent(batch_header_get_agent_id(header));
    reader->recorded_queues = reader->kind->recorded_queues;
    if (header->flags & BATCH_OMITS_MICROTASKS)
        reader->recorded_queues &= ~(1U << QUEUE_MICROTASK);
    reader->repeats_timers = header->flags & BATCH_REPEATS_TIMERS;
    reader->counts_polls = batch_header_counts_polls(header);
    reader->decoder = (struct batch_decoder){
        .find_site = find_site,
        .add_frame = add_frame,
        .deliver_events = deliver_events,
        .context = reader,
        .wakeups = process->wakeups,
        .tick_scale =
            header->clock == BATCH_CLOCK_CYCLES ? clock_get_cycle_scale() : UINT64_C(1) << 32,
        .clock_offset_ns =
            proc_read_clock_offset_ns(getpid()) - proc_read_clock_offset_ns(process->pid),
    };
    return reader;
}

static struct stream *open_stream(const struct batch_reader *reader)
{
    return process_context_open_stream(
        reader->process, (struct loop_identity){.tid = reader->tid,
                                                .worker_count = reader->worker_count,
                                                .kind = reader->kind->name,
                                                .recorded_queues = reader->recorded_queues,
                                                .repeats_timers = reader->repeats_timers});
}

struct batch_reader *batch_reader_open(const struct process_context *process, const char *path,
                                       bool was_running, stream_finder find_stream, void *data)
{
    struct batch batch;
    int fd = target_file_open(path);
    if (fd < 0)
        return nullptr;
    bool is_ready = read_snapshot(fd, &batch) && batch.header.version != 0;
    if (!is_ready || !batch_header_is_supported(&batch.header) ||
        !loop_kind_find_by_agent(batch_header_get_agent_id(&batch.header))) {
        close(fd);
        errno = is_ready ? EPROTO : EAGAIN;
        return nullptr;
    }
    struct batch_reader *reader = create_reader(process, fd, &batch.header);
    reader->stream = reader->counts_polls ? nullptr : find_stream(data, reader->tid);
    if (!reader->stream)
        reader->stream = open_stream(reader);
    reader->estimator = (struct off_cpu_estimator){reader->stream, process};
    reader->decoder.estimator = process->estimates_off_cpu_time ? &reader->estimator : nullptr;
    if (was_running)
        skip_earlier_events(reader, &batch);
    return reader;
}

static void decode_batch(struct batch_reader *reader, const struct batch *batch)
{
    uint64_t events_before = reader->decoder.event_count;
    if (reader->has_stale_sites && batch->header.sequence == reader->decoder.sequence)
        batch_decoder_redefine_sites(&reader->decoder, batch);
    reader->has_stale_sites &= batch->header.sequence < reader->decoder.sequence;
    batch_decoder_decode(&reader->decoder, batch);
    reader->process->totals->events += reader->decoder.event_count - events_before;
}

void batch_reader_capture_snapshot(struct batch_reader *reader)
{
    if (!reader->snapshot)
        reader->snapshot = g_new(struct batch, 1);
    reader->snapshot_ns = clock_now_ns();
    if (!read_snapshot(reader->fd, reader->snapshot))
        g_clear_pointer(&reader->snapshot, g_free);
}

void batch_reader_capture_final_snapshot(struct batch_reader *reader)
{
    batch_reader_capture_snapshot(reader);
    reader->is_final_snapshot = true;
}

static bool is_contiguous(const struct batch_reader *reader, const struct batch *batch)
{
    return batch->header.sequence <= reader->decoder.sequence ||
           batch->header.first_event == reader->decoder.event_count;
}

/* A batch can be delayed in the ring buffer, so it counts as lost only at the second flush. */
void batch_reader_flush(struct batch_reader *reader)
{
    g_autofree struct batch *snapshot = g_steal_pointer(&reader->snapshot);
    reader->was_missing_batches =
        snapshot && !is_contiguous(reader, snapshot) && !reader->was_missing_batches;
    if (snapshot && !reader->was_missing_batches) {
        decode_batch(reader, snapshot);
        if (!reader->decoder.is_closed)
            stream_advance_watermark(reader->stream, reader->snapshot_ns);
    }
    loop_writer_flush(stream_get_writer(reader->stream));
}

/* Without eBPF, a thread's exit is detected late, so the loop ends at its last observation. */
static uint64_t compute_recording_end_ns(struct batch_reader *reader, uint64_t time_ns)
{
    if (reader->decoder.estimator)
        return off_cpu_estimator_finish(&reader->estimator,
                                        batch_decoder_get_loop_activity(&reader->decoder));
    return reader->is_final_snapshot ? reader->snapshot_ns : time_ns;
}

bool batch_reader_poll_thread(struct batch_reader *reader)
{
    return off_cpu_estimator_poll_thread(&reader->estimator, reader->tid);
}

void batch_reader_close(struct batch_reader *reader, uint64_t time_ns)
{
    if (!reader->is_final_snapshot && !reader->decoder.is_closed)
        batch_reader_capture_snapshot(reader);
    if (reader->snapshot)
        decode_batch(reader, reader->snapshot);
    if (!reader->decoder.is_closed)
        deliver_synthetic_event(reader, EVENT_RECORDING_END,
                                compute_recording_end_ns(reader, time_ns));
    process_context_close_stream(reader->process, reader->stream);
    g_hash_table_unref(reader->sites);
    g_hash_table_unref(reader->interpreted_sites);
    script_area_free(reader->scripts);
    close(reader->fd);
    g_free(reader->snapshot);
    g_free(reader);
}

void batch_reader_suspend(struct batch_reader *reader)
{
    deliver_synthetic_event(reader, EVENT_RECORDING_END,
                            reader->was_missing_batches ? 0 : reader->snapshot_ns);
    process_context_close_stream(reader->process, reader->stream);
}

void batch_reader_resume(struct batch_reader *reader)
{
    g_hash_table_remove_all(reader->sites);
    g_hash_table_remove_all(reader->interpreted_sites);
    reader->has_stale_sites = true;
    reader->stream = open_stream(reader);
    deliver_synthetic_event(reader, reader->decoder.is_closed ? EVENT_CLOSE : EVENT_GAP, 0);
}

pid_t batch_reader_get_tid(const struct batch_reader *reader)
{
    return reader->tid;
}

bool batch_reader_counts_polls(const struct batch_reader *reader)
{
    return reader->counts_polls;
}

const struct loop_registration *batch_reader_get_registration(const struct batch_reader *reader)
{
    return &reader->registration;
}

struct stream *batch_reader_get_stream(const struct batch_reader *reader)
{
    return reader->stream;
}

bool batch_reader_has_ended(const struct batch_reader *reader)
{
    return reader->decoder.is_closed;
}

void batch_reader_process_batch(struct batch_reader *reader, const struct batch *batch)
{
    if (!reader->is_final_snapshot || !reader->snapshot ||
        batch->header.sequence < reader->snapshot->header.sequence)
        decode_batch(reader, batch);
}

void batch_reader_invalidate_addresses(struct batch_reader *reader)
{
    struct batch batch;
    if (!reader->is_final_snapshot && read_snapshot(reader->fd, &batch) &&
        is_contiguous(reader, &batch))
        decode_batch(reader, &batch);
    g_hash_table_remove_all(reader->sites);
}
