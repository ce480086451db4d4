#include "mapping_encoder.h"

#include "support.h"

static void append_delta(GString *output, int64_t value, int64_t *previous)
{
    static const char alphabet[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    int64_t delta = value - *previous;
    uint64_t bits = delta < 0 ? -delta * 2 + 1 : delta * 2;
    for (; bits >= 32; bits /= 32)
        g_string_append_c(output, alphabet[32 + bits % 32]);
    g_string_append_c(output, alphabet[bits]);
    *previous = value;
}

const char *encode_mappings(const struct segment *segments, size_t count)
{
    GString *output = g_string_new(nullptr);
    int64_t previous[5] = {};
    uint32_t line = 0;
    for (const struct segment *segment = segments; segment < segments + count; segment++) {
        const int64_t fields[] = {segment->generated.column, segment->source_index,
                                  segment->original.line, segment->original.column,
                                  segment->name_index};
        if (segment > segments && line == segment->generated.line)
            g_string_append_c(output, ',');
        for (; line < segment->generated.line; line++, previous[0] = 0)
            g_string_append_c(output, ';');
        for (size_t i = 0; i < G_N_ELEMENTS(fields) && fields[i] != NO_INDEX; i++)
            append_delta(output, fields[i], &previous[i]);
    }
    return defer_free(g_string_free(output, false), g_free);
}
