/*
 * Fuzzes the trace reader, the analyzer and every report. The mutator decompresses one chunk,
 * mutates it, recompresses it and updates its checksum, so each input is also a valid argument for
 * `loopscope report`.
 */
#include "common/trace/columns.h"
#include "common/trace/format.h"
#include "fuzz.h"

#include <zstd.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum {
    MAX_EVENTS = 2048,
    MAX_GROWTH_BYTES = 256,
};

struct chunk {
    struct chunk_header header;
    GByteArray *payload;
};

static guint choose_index(GRand *random, guint count)
{
    return g_rand_int(random) % count;
}

static void clear_chunk(struct chunk *chunk)
{
    g_byte_array_unref(chunk->payload);
}

static GArray *decompress_chunks(const uint8_t *data, size_t size)
{
    GArray *chunks = g_array_new(false, false, sizeof(struct chunk));
    g_array_set_clear_func(chunks, (GDestroyNotify)clear_chunk);
    struct chunk chunk;
    for (size_t index = sizeof(struct file_header); index + sizeof chunk.header <= size;
         index += chunk.header.size) {
        memcpy(&chunk.header, data + index, sizeof chunk.header);
        index += sizeof chunk.header;
        size_t compressed = MIN(chunk.header.size, size - index);
        unsigned long long decompressed_size = ZSTD_getFrameContentSize(data + index, compressed);
        if (decompressed_size > MAX_CHUNK_BYTES)
            break;
        chunk.payload = g_byte_array_new_take(g_malloc0(decompressed_size + 1), decompressed_size);
        ZSTD_decompress(chunk.payload->data, decompressed_size, data + index, compressed);
        g_array_append_val(chunks, chunk);
    }
    return chunks;
}

/* Omits the chunks that do not fit in max_size. */
static size_t compress_chunks(const GArray *chunks, uint8_t *data, size_t max_size)
{
    size_t index = sizeof(struct file_header);
    memcpy(data, &(struct file_header){TRACE_MAGIC, TRACE_VERSION}, index);
    for (guint i = 0; i < chunks->len && index + sizeof(struct chunk_header) < max_size; i++) {
        struct chunk chunk = g_array_index(chunks, struct chunk, i);
        uint8_t *compressed = data + index + sizeof chunk.header;
        size_t size = ZSTD_compress(compressed, data + max_size - compressed, chunk.payload->data,
                                    chunk.payload->len, 1);
        if (ZSTD_isError(size))
            break;
        chunk.header.size = size;
        chunk.header.checksum = chunk_compute_checksum(i, &chunk.header, compressed);
        memcpy(data + index, &chunk.header, sizeof chunk.header);
        index += sizeof chunk.header + size;
    }
    return index;
}

static void mutate_bytes(GByteArray *bytes)
{
    guint size = bytes->len;
    g_byte_array_set_size(bytes, size + MAX_GROWTH_BYTES);
    g_byte_array_set_size(bytes, LLVMFuzzerMutate(bytes->data, size, bytes->len));
}

/*
 * Most byte mutations produce invalid JSON, so this replaces a value with another of the same key.
 */
static void mutate_metadata(GByteArray *metadata, GRand *random)
{
    static const char *const edge_values[] = {"0", "1", "2147483647", "4294967294", "-1", "\"\""};
    g_autofree char *text = g_strndup((const char *)metadata->data, metadata->len);
    g_auto(GStrv) parts =
        g_regex_split_simple("(\"\\w+\":)(\"[^\"]*\"|\\d+)", text, G_REGEX_RAW, 0);
    guint count = g_strv_length(parts) / 3;
    if (count == 0)
        return;
    char **field = &parts[3 * choose_index(random, count) + 1];
    const char *value = edge_values[choose_index(random, G_N_ELEMENTS(edge_values))];
    for (guint attempts = choose_index(random, 64); attempts > 0; attempts--) {
        char **other = &parts[3 * choose_index(random, count) + 1];
        value = other != field && g_str_equal(*other, *field) ? other[1] : value;
    }
    g_free(field[1]);
    field[1] = g_strdup(value);
    g_autofree char *changed = g_strjoinv("", parts);
    g_byte_array_append(g_byte_array_set_size(metadata, 0), (guint8 *)changed, strlen(changed));
}

static void mutate_event(struct event *event, const struct event *other, GRand *random)
{
    switch (choose_index(random, 6)) {
    case 0:
        event->kind = choose_index(random, EVENT_KIND_COUNT);
        event->site = choose_index(random, 3);
        break;
    case 1:
        event->phase = choose_index(random, PHASE_COUNT);
        break;
    case 2:
        event->slot = other->slot;
        break;
    case 3:
        event->site = choose_index(random, 8);
        break;
    case 4:
        event->time_ns =
            g_rand_boolean(random) ? other->time_ns : event->time_ns >> choose_index(random, 64);
        break;
    default:
        LLVMFuzzerMutate((uint8_t *)&event->lost_count, sizeof event->lost_count,
                         sizeof event->lost_count);
    }
}

static void mutate_sequence(GArray *events, guint index, guint length, GRand *random)
{
    g_autofree struct event *sequence =
        g_memdup2(&g_array_index(events, struct event, index), length * sizeof *sequence);
    uint64_t delay_ns = UINT64_C(1) << choose_index(random, g_rand_boolean(random) ? 30 : 61);
    switch (choose_index(random, 4)) {
    case 0:
        g_array_remove_range(events, index, length);
        break;
    case 1:
        g_array_insert_vals(events, choose_index(random, events->len), sequence, length);
        break;
    case 2:
        for (guint repeat_count = choose_index(random, 40); repeat_count > 0; repeat_count--)
            g_array_insert_vals(events, index, sequence, length);
        break;
    default:
        for (guint i = index; i < events->len; i++)
            g_array_index(events, struct event, i).time_ns += delay_ns;
    }
}

static void encode_events(GArray *events, GByteArray *payload)
{
    struct column_encoder *encoder = column_encoder_new();
    struct event *all = (struct event *)events->data;
    uint64_t time_ns = 0;
    for (struct event *event = all; event < all + events->len; event++)
        if (!event_is_out_of_order(event->kind))
            event->time_ns = time_ns = MAX(time_ns, event->time_ns);
    column_encoder_add(encoder, all, events->len);
    column_encoder_flush(encoder, payload);
    column_encoder_free(encoder);
}

static void mutate_events(GByteArray *payload, GRand *random)
{
    struct event all[MAX_EVENTS];
    struct column_decoder decoder;
    struct column_limits no_limits = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
    ssize_t count = column_decoder_open(&decoder, payload->data, payload->len)
                        ? column_decoder_read(&decoder, no_limits, all, MAX_EVENTS)
                        : 0;
    if (count <= 0)
        return;
    guint index = choose_index(random, count);
    bool is_one = g_rand_boolean(random);
    if (is_one)
        mutate_event(&all[index], &all[choose_index(random, count)], random);
    g_autoptr(GArray) events =
        g_array_append_vals(g_array_new(false, false, sizeof *all), all, count);
    if (!is_one)
        mutate_sequence(events, index, 1 + choose_index(random, MIN(count - index, 8)), random);
    encode_events(events, payload);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) chunks = decompress_chunks(data, size);
    guint mutation = choose_index(random, 32);
    if (chunks->len == 0 || mutation == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    guint index = choose_index(random, chunks->len);
    struct chunk *chunk = &g_array_index(chunks, struct chunk, index);
    if (mutation == 1)
        g_array_remove_index(chunks, index);
    else if (mutation == 2)
        g_array_set_size(chunks, index + 1);
    else if (mutation == 3)
        chunk->header =
            (struct chunk_header){.type = choose_index(random, 5), .loop = choose_index(random, 4)};
    else if (mutation < 8)
        mutate_bytes(chunk->payload);
    else if (chunk->header.type == CHUNK_EVENTS)
        mutate_events(chunk->payload, random);
    else
        mutate_metadata(chunk->payload, random);
    return compress_chunks(chunks, data, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run_reports(fuzz_write_file(data, size));
    return 0;
}
