/*
 * A large map has millions of segments, and a trace needs a few hundred. So one pass validates them
 * and stores only checkpoints, and a lookup resumes from the nearest one.
 */
#include "mappings.h"

#include <string.h>

enum {
    CHECKPOINT_INTERVAL = 256, /* in segments */
    DIGIT_BITS = 5,
    CONTINUATION_BIT = 1 << DIGIT_BITS,
    INVALID_DIGIT = 2 * CONTINUATION_BIT,
};

/* In the order in which a segment has them. It has the first one, the first four, or all. */
enum field {
    FIELD_GENERATED_COLUMN,
    FIELD_SOURCE,
    FIELD_ORIGINAL_LINE,
    FIELD_ORIGINAL_COLUMN,
    FIELD_NAME,
    FIELD_COUNT,
};

/* The state after a segment. */
struct decoder {
    const char *position;
    uint32_t line;
    uint32_t field_count; /* of that segment */
    int64_t fields[FIELD_COUNT];
};

enum decode_status {
    DECODE_SEGMENT,
    DECODE_END,
    DECODE_ERROR,
};

static uint8_t digit_values[UINT8_MAX + 1];

__attribute__((constructor)) static void fill_digit_values(void)
{
    static const char alphabet[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    memset(digit_values, INVALID_DIGIT, sizeof digit_values);
    for (size_t i = 0; alphabet[i]; i++)
        digit_values[(uint8_t)alphabet[i]] = i;
}

static inline unsigned peek_digit(const char *position, const char *end)
{
    return position < end ? digit_values[(uint8_t)*position] : INVALID_DIGIT;
}

/* Adds the next VLQ to `field`. It may have any number of digits, but at most 32 bits. */
static inline bool decode_field(const char **position, const char *end, int64_t *field)
{
    uint64_t value = 0;
    for (unsigned shift = 0, digit = CONTINUATION_BIT; digit & CONTINUATION_BIT;
         shift = MIN(shift + DIGIT_BITS, 32)) {
        digit = peek_digit(*position, end);
        if (digit == INVALID_DIGIT)
            return false;
        ++*position;
        value |= (uint64_t)(digit % CONTINUATION_BIT) << shift;
    }
    int64_t sign = -(int64_t)(value & 1);
    *field += ((int64_t)(value >> 1) ^ sign) - sign;
    return value <= UINT32_MAX && (uint64_t)*field <= INT32_MAX;
}

static inline enum decode_status decode_segment(struct decoder *decoder, const char *end)
{
    const char *position = decoder->position;
    if (decoder->field_count && position < end && *position == ',') {
        position++;
    } else {
        for (; position < end && *position == ';'; position++) {
            decoder->line++;
            decoder->fields[FIELD_GENERATED_COLUMN] = 0;
        }
        if (position == end)
            return DECODE_END;
    }
    unsigned count = 0;
    for (; position < end && *position != ',' && *position != ';'; count++)
        if (count == FIELD_COUNT || !decode_field(&position, end, &decoder->fields[count]))
            return DECODE_ERROR;
    decoder->position = position;
    decoder->field_count = count;
    return count == FIELD_SOURCE || count >= FIELD_NAME ? DECODE_SEGMENT : DECODE_ERROR;
}

static inline struct segment get_segment(const struct decoder *decoder)
{
    const int64_t *fields = decoder->fields;
    return (struct segment){{decoder->line, fields[FIELD_GENERATED_COLUMN]},
                            decoder->field_count > FIELD_SOURCE ? fields[FIELD_SOURCE] : NO_INDEX,
                            {fields[FIELD_ORIGINAL_LINE], fields[FIELD_ORIGINAL_COLUMN]},
                            decoder->field_count > FIELD_NAME ? fields[FIELD_NAME] : NO_INDEX};
}

bool mappings_build_index(struct mappings *mappings)
{
    struct decoder decoder = {mappings->encoded};
    struct text_position previous = {};
    enum decode_status status;
    mappings->checkpoints = g_array_new(false, false, sizeof decoder);
    mappings->is_sorted = true;
    for (size_t i = 0;
         (status = decode_segment(&decoder, mappings->encoded + mappings->size)) == DECODE_SEGMENT;
         i++) {
        struct segment segment = get_segment(&decoder);
        if (segment.source_index >= (int64_t)mappings->source_count ||
            segment.name_index >= (int64_t)mappings->name_count)
            return false;
        mappings->is_sorted &= compare_text_positions(previous, segment.generated) <= 0;
        previous = segment.generated;
        if (i % CHECKPOINT_INTERVAL == 0)
            g_array_append_val(mappings->checkpoints, decoder);
    }
    return status == DECODE_END;
}

void mappings_clear(struct mappings *mappings)
{
    g_clear_pointer(&mappings->checkpoints, g_array_unref);
}

/* Returns the last checkpoint before `generated`, or the first one. */
static struct decoder find_checkpoint(const GArray *checkpoints, struct text_position generated)
{
    guint low = 0;
    for (guint high = checkpoints->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        struct segment segment = get_segment(&g_array_index(checkpoints, struct decoder, middle));
        if (compare_text_positions(segment.generated, generated) < 0)
            low = middle;
        else
            high = middle;
    }
    return g_array_index(checkpoints, struct decoder, low);
}

/* Of several segments at one column the last applies, as it is the innermost node's. */
bool mappings_find_segment(const struct mappings *mappings, struct text_position generated,
                           struct segment *segment)
{
    bool is_found = false;
    if (mappings->checkpoints->len == 0)
        return false;
    struct decoder decoder = find_checkpoint(
        mappings->checkpoints,
        (struct text_position){generated.line, mappings->is_sorted ? generated.column : 0});
    do {
        struct segment candidate = get_segment(&decoder);
        bool is_after = compare_text_positions(candidate.generated, generated) > 0;
        if (is_after && (mappings->is_sorted || decoder.line > generated.line))
            break;
        if (!is_after && decoder.line == generated.line &&
            (!is_found || candidate.generated.column >= segment->generated.column)) {
            *segment = candidate;
            is_found = true;
        }
    } while (decode_segment(&decoder, mappings->encoded + mappings->size) == DECODE_SEGMENT);
    return is_found;
}
