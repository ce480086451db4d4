#include "columns.h"

#include <string.h>

/* An operation is 8 * kind + phase for the three kinds of call, and 21 + kind for the others. */
enum {
    FIRST_OTHER_CODE = 24,
    OTHER_CODE_OFFSET = FIRST_OTHER_CODE - EVENT_END,
    FIRST_OPTIONAL_CODE = 96, /* a reader skips the codes from here on that it does not know */
    HAS_ARGUMENTS = 0x80,     /* they differ from those of the last event of this kind */
    MAX_VARINT_BYTES = 10,
};

struct column_encoder {
    uint8_t *next[COLUMN_COUNT];
    struct column_context context;
    uint8_t operations[COLUMNS_CAPACITY];
    uint8_t times[COLUMNS_CAPACITY * MAX_VARINT_BYTES];
    uint8_t arguments[COLUMNS_CAPACITY * MAX_VARINT_BYTES];
};

static inline uint64_t encode_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline uint64_t decode_zigzag(uint64_t value)
{
    return value >> 1 ^ -(value & 1);
}

static inline uint8_t *write_varint(uint8_t *out, uint64_t value)
{
    for (; G_UNLIKELY(value >= 0x80); value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline bool read_varint(const uint8_t **in, const uint8_t *end, uint64_t *value)
{
    if (G_LIKELY(*in < end && **in < 0x80)) {
        *value = *(*in)++;
        return true;
    }
    *value = 0;
    for (unsigned shift = 0; *in < end && shift < 64; shift += 7) {
        uint8_t byte = *(*in)++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static void reset_encoder(struct column_encoder *encoder)
{
    encoder->next[COLUMN_OPERATIONS] = encoder->operations;
    encoder->next[COLUMN_TIMES] = encoder->times;
    encoder->next[COLUMN_ARGUMENTS] = encoder->arguments;
    encoder->context = (struct column_context){};
}

struct column_encoder *column_encoder_new(void)
{
    struct column_encoder *encoder = g_new(struct column_encoder, 1); /* mostly never touched */
    reset_encoder(encoder);
    return encoder;
}

void column_encoder_free(struct column_encoder *encoder)
{
    g_free(encoder);
}

size_t column_encoder_add(struct column_encoder *encoder, const struct event *events, size_t count)
{
    uint8_t *operations = encoder->next[COLUMN_OPERATIONS];
    uint8_t *times = encoder->next[COLUMN_TIMES];
    uint8_t *arguments = encoder->next[COLUMN_ARGUMENTS];
    struct column_context *context = &encoder->context;
    uint64_t time_ns = context->time_ns;
    count = MIN(count, (size_t)(encoder->operations + COLUMNS_CAPACITY - operations));

    for (const struct event *event = events; event < events + count; event++) {
        uint8_t kind = event->kind;
        uint8_t operation = kind <= EVENT_NEXT ? 8 * kind + event->phase : OTHER_CODE_OFFSET + kind;
        if (G_UNLIKELY(event_is_out_of_order(kind))) {
            times = write_varint(times, encode_zigzag((int64_t)(event->time_ns - context->due_ns)));
            context->due_ns = event->time_ns;
        } else {
            times = write_varint(times, event->time_ns - time_ns);
            time_ns = event->time_ns;
        }
        uint64_t argument_pair = (uint64_t)event->site << 32 | event->slot;
        if (argument_pair != context->arguments[kind]) {
            uint32_t *first = &context->first_arguments[event_has_fd(kind)];
            operation |= HAS_ARGUMENTS;
            arguments = write_varint(arguments, encode_zigzag((int32_t)(event->slot - *first)));
            arguments = write_varint(arguments, event->site);
            *first = event->slot;
            context->arguments[kind] = argument_pair;
        }
        *operations++ = operation;
    }
    encoder->next[COLUMN_OPERATIONS] = operations;
    encoder->next[COLUMN_TIMES] = times;
    encoder->next[COLUMN_ARGUMENTS] = arguments;
    context->time_ns = time_ns;
    return count;
}

void column_encoder_flush(struct column_encoder *encoder, GByteArray *payload)
{
    const uint8_t *starts[] = {encoder->operations, encoder->times, encoder->arguments};
    uint32_t sizes[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++)
        sizes[i] = (uint32_t)(encoder->next[i] - starts[i]);
    g_byte_array_set_size(payload, 0);
    if (sizes[COLUMN_OPERATIONS] == 0)
        return;
    g_byte_array_append(payload, (const uint8_t *)sizes, sizeof sizes);
    for (int i = 0; i < COLUMN_COUNT; i++)
        g_byte_array_append(payload, starts[i], sizes[i]);
    reset_encoder(encoder);
}

bool column_decoder_open(struct column_decoder *decoder, const uint8_t *payload, size_t size)
{
    uint32_t sizes[COLUMN_COUNT];
    size_t offset = sizeof sizes;
    *decoder = (struct column_decoder){};
    if (size < sizeof sizes)
        return false;
    memcpy(sizes, payload, sizeof sizes);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (sizes[i] > size - offset)
            return false;
        decoder->next[i] = payload + offset;
        offset += sizes[i];
        decoder->end[i] = payload + offset;
    }
    return offset == size && sizes[COLUMN_OPERATIONS] <= COLUMNS_CAPACITY &&
           size <= sizeof sizes + (size_t)sizes[COLUMN_OPERATIONS] * (1 + 2 * MAX_VARINT_BYTES);
}

static bool is_within_limits(const struct event *event, struct column_limits limits)
{
    if (event->kind == EVENT_GAP)
        return true;
    if (event->kind == EVENT_QUEUED)
        return event->stack <= limits.stack_count && event->slot < WORD_SLOT_LIMIT;
    if (event->kind == EVENT_SAMPLE || event->kind == EVENT_OFF_CPU)
        return event->stack <= limits.stack_count &&
               (event->kind == EVENT_SAMPLE || event->reason < limits.reason_count);
    return event->slot < WORD_SLOT_LIMIT &&
           (!event_has_site(event->kind) || event->site < limits.site_count);
}

static inline bool read_arguments(struct column_decoder *decoder, uint8_t kind)
{
    uint64_t delta;
    uint64_t second;
    const uint8_t **next = &decoder->next[COLUMN_ARGUMENTS];
    if (!read_varint(next, decoder->end[COLUMN_ARGUMENTS], &delta) ||
        !read_varint(next, decoder->end[COLUMN_ARGUMENTS], &second) || second > UINT32_MAX)
        return false;
    uint32_t *first = &decoder->context.first_arguments[event_has_fd(kind)];
    *first += (uint32_t)decode_zigzag(delta);
    decoder->context.arguments[kind] = second << 32 | *first;
    return true;
}

/* The time and the arguments of an optional event are no base for the deltas of any other kind. */
static inline bool skip_optional_event(struct column_decoder *decoder, uint8_t operation,
                                       const uint8_t **times)
{
    uint64_t ignored;
    bool is_valid = read_varint(times, decoder->end[COLUMN_TIMES], &ignored);
    for (int i = 0; i < 2 && (operation & HAS_ARGUMENTS); i++)
        is_valid &=
            read_varint(&decoder->next[COLUMN_ARGUMENTS], decoder->end[COLUMN_ARGUMENTS], &ignored);
    return is_valid;
}

ssize_t column_decoder_read(struct column_decoder *decoder, struct column_limits limits,
                            struct event *events, size_t capacity)
{
    struct column_context *context = &decoder->context;
    const uint8_t *operations = decoder->next[COLUMN_OPERATIONS];
    const uint8_t *times = decoder->next[COLUMN_TIMES];
    const uint8_t *operations_end = decoder->end[COLUMN_OPERATIONS];
    struct event *event = events;
    const struct event *end = events + MIN(capacity, (size_t)(operations_end - operations));
    uint64_t time_ns = context->time_ns;
    uint32_t validated_kinds = 0; /* the kinds whose current arguments are within the limits */

    while (event < end) {
        uint8_t operation = *operations++;
        uint8_t code = operation & ~HAS_ARGUMENTS;
        uint8_t kind = code < FIRST_OTHER_CODE ? code / 8 : code - OTHER_CODE_OFFSET;
        uint8_t phase = code < FIRST_OTHER_CODE ? code % 8 : 0;
        if (G_UNLIKELY(kind >= EVENT_KIND_COUNT)) {
            if (code < FIRST_OPTIONAL_CODE || !skip_optional_event(decoder, operation, &times))
                return -1;
            end = event + MIN(end - event, operations_end - operations);
            continue;
        }
        uint64_t delta_ns;
        if (G_UNLIKELY(phase >= PHASE_COUNT ||
                       !read_varint(&times, decoder->end[COLUMN_TIMES], &delta_ns) ||
                       ((operation & HAS_ARGUMENTS) && !read_arguments(decoder, kind))))
            return -1;
        event->time_ns = G_UNLIKELY(event_is_out_of_order(kind))
                             ? (context->due_ns += decode_zigzag(delta_ns))
                             : (time_ns += delta_ns);
        event->lost_count = context->arguments[kind];
        event->kind = kind;
        event->phase = phase;
        bool is_validated = !(operation & HAS_ARGUMENTS) && (validated_kinds & EVENT_BIT(kind));
        if (G_UNLIKELY((event->time_ns | delta_ns / 4) >= TIME_LIMIT_NS ||
                       (!is_validated && !is_within_limits(event, limits))))
            return -1;
        validated_kinds |= EVENT_BIT(kind);
        event++;
    }
    decoder->next[COLUMN_OPERATIONS] = operations;
    decoder->next[COLUMN_TIMES] = times;
    context->time_ns = time_ns;
    return event - events;
}
