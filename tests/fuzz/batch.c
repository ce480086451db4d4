/*
 * Fuzzes the batch reader. For any batches, the resulting trace must open. An input is a sequence
 * of batches: each is a `struct packet` followed by its words.
 */
#include "analyzer/pipeline/analysis.h"
#include "common/base/clock.h"
#include "fuzz.h"
#include "tracer/loops/batch_reader.h"

#include <unistd.h>

struct packet {
    uint8_t used;
    uint8_t sequence;
    uint8_t has_sites;
    uint8_t padding;
    uint32_t workers;
    uint64_t first_event;
};

/* Defines one site for each queue and source, so that random words often refer to a valid site. */
static size_t define_sites(__u64 *words)
{
    for (__u64 site = 0; site < QUEUE_COUNT + SOURCE_COUNT; site++) {
        __u64 queue = site < QUEUE_COUNT ? site : QUEUE_IO;
        __u64 source = site < QUEUE_COUNT ? SOURCE_OTHER : site - QUEUE_COUNT;
        words[3 * site] = WORD_SITE | queue << WORD_PHASE_SHIFT | site << WORD_SITE_SHIFT |
                          source << WORD_SLOT_SHIFT;
        words[3 * site + 1] = words[3 * site + 2] = site;
    }
    return 3 * (QUEUE_COUNT + SOURCE_COUNT);
}

static size_t read_batch(const uint8_t *data, size_t size, struct batch *batch)
{
    struct packet packet;
    memcpy(&packet, data, sizeof packet);
    size_t first = packet.has_sites % 2 ? define_sites(batch->words) : 0;
    size_t used = MIN(packet.used, (size - sizeof packet) / sizeof(__u64));
    memcpy(&batch->words[first], data + sizeof packet, used * sizeof(__u64));
    batch->header = (struct batch_header){BATCH_VERSION,
                                          .tid = packet.workers,
                                          .registration.poll_count_address = 1,
                                          .worker_count = packet.workers,
                                          .flags = BATCH_COUNTS_POLLS,
                                          .agent_id = AGENT_LIBLOOPSCOPE,
                                          .sequence = packet.sequence,
                                          .first_event = packet.first_event,
                                          .used_words = first + used};
    return sizeof packet + used * sizeof(__u64);
}

static void process_batches(const struct process_context *process, const uint8_t *data, size_t size)
{
    static struct batch batch;
    struct batch_reader *reader = nullptr;
    for (size_t offset = 0; offset + sizeof(struct packet) <= size;) {
        offset += read_batch(data + offset, size - offset, &batch);
        reader = reader
                     ?: batch_reader_open(process, fuzz_write_file(&batch, sizeof batch), false,
                                          nullptr, nullptr);
        batch_reader_process_batch(reader, &batch);
    }
    batch_reader_close(reader, 0);
}

static struct totals record_batches(FILE *file, const uint8_t *data, size_t size)
{
    struct totals totals = {};
    struct code_map code;
    struct trace_writer *writer = trace_writer_new(file, "fuzzer");
    struct process_context process = {
        getpid(), writer,  frame_table_new(writer),
        &code,    &totals, size % 2 ? reason_table_new(writer) : nullptr};
    code_map_init(&code, process.pid);
    process_batches(&process, data, size);
    g_assert(trace_writer_finish(writer) == 0);
    frame_table_free(process.frames);
    reason_table_free(process.reasons);
    code_map_clear(&code);
    return totals;
}

static uint64_t count_lost_events(const char *path)
{
    g_autoptr(trace_t) trace = trace_open(path, nullptr);
    g_autoptr(analysis_t) analysis =
        analyse_trace(trace, &(struct analysis_options){SECOND}, nullptr);
    return analysis->lost_event_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *bytes = nullptr;
    size_t byte_count;
    if (size < sizeof(struct packet))
        return 0;
    FILE *file = open_memstream(&bytes, &byte_count);
    struct totals totals = record_batches(file, data, size);
    fclose(file);
    const char *path = fuzz_write_file(bytes, byte_count);
    g_assert(fuzz_run_reports(path));
    g_assert_cmpuint(count_lost_events(path), ==, totals.lost);
    return 0;
}
