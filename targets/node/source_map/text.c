#include "text.h"

#include "tracer/symbolize/source_reader.h"

#include <string.h>

enum {
    MAX_LINES = 4 << 20,
    EXCERPT_UNITS_BEFORE = 24,
    EXCERPT_UNITS_AFTER = 56,
    LINE_SEPARATOR = 0x2028,
    PARAGRAPH_SEPARATOR = 0x2029,
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT_CHARACTER = 0xfffd,
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
    FIRST_SUPPLEMENTARY_CHARACTER = 0x10000,
};

/* ECMAScript's line terminators, so that line numbers agree with Error.stack. */
static bool is_line_terminator(gunichar2 unit)
{
    return unit == '\n' || unit == '\r' || unit == LINE_SEPARATOR || unit == PARAGRAPH_SEPARATOR;
}

static bool find_line_starts(struct text *text)
{
    g_array_append_vals(text->line_starts, &(uint32_t){}, 1);
    for (uint32_t offset = 0; offset < text->length; offset++) {
        gunichar2 unit = text_get_unit(text, offset);
        if (!is_line_terminator(unit) || (unit == '\r' && text_get_unit(text, offset + 1) == '\n'))
            continue;
        if (text->line_starts->len == MAX_LINES)
            return false;
        g_array_append_vals(text->line_starts, &(uint32_t){offset + 1}, 1);
    }
    return true;
}

struct text *text_new(GBytes *bytes, bool is_wide)
{
    g_autoptr(text_t) text = g_new(struct text, 1);
    *text = (struct text){g_bytes_ref(bytes), g_bytes_get_data(bytes, nullptr),
                          g_bytes_get_size(bytes) >> is_wide, is_wide,
                          g_array_new(false, false, sizeof(uint32_t))};
    return find_line_starts(text) ? g_steal_pointer(&text) : nullptr;
}

static bool is_ascii(const char *bytes, size_t size)
{
    char bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= bytes[i];
    return !(bits & 0x80);
}

void append_utf8_as_units(GArray *units, const char *utf8, size_t size)
{
    guint count = units->len;
    gunichar2 *output = (gunichar2 *)g_array_set_size(units, count + size)->data;
    for (const char *end = utf8 + size; utf8 < end;) {
        gunichar character =
            *utf8 & 0x80 ? g_utf8_get_char_validated(utf8, end - utf8) : (gunichar)*utf8;
        bool is_valid = g_unichar_validate(character);
        utf8 = is_valid ? g_utf8_next_char(utf8) : utf8 + 1;
        if (is_valid && character >= FIRST_SUPPLEMENTARY_CHARACTER) {
            character -= FIRST_SUPPLEMENTARY_CHARACTER;
            output[count++] = FIRST_HIGH_SURROGATE + (character >> SURROGATE_BITS);
            character = FIRST_LOW_SURROGATE + character % (1 << SURROGATE_BITS);
        }
        output[count++] = is_valid ? character : REPLACEMENT_CHARACTER;
    }
    g_array_set_size(units, count);
}

GBytes *convert_units_to_bytes(GArray *units)
{
    size_t size = units->len * sizeof(gunichar2);
    return g_bytes_new_take(g_array_free(units, false), size);
}

struct text *text_new_from_utf8(GBytes *bytes)
{
    size_t size;
    const char *utf8 = g_bytes_get_data(bytes, &size);
    if (is_ascii(utf8, size))
        return text_new(bytes, false);
    GArray *units = g_array_new(false, false, sizeof(gunichar2));
    append_utf8_as_units(units, utf8, size);
    if (g_array_index(units, gunichar2, 0) == BYTE_ORDER_MARK)
        g_array_remove_index(units, 0);
    g_autoptr(GBytes) wide = convert_units_to_bytes(units);
    return text_new(wide, true);
}

void text_free(struct text *text)
{
    if (!text)
        return;
    g_bytes_unref(text->bytes);
    g_array_unref(text->line_starts);
    g_free(text);
}

size_t text_get_size(const struct text *text)
{
    return text ? g_bytes_get_size(text->bytes) + text->line_starts->len * sizeof(uint32_t) : 0;
}

static uint32_t get_line_start(const struct text *text, uint32_t line)
{
    return line < text->line_starts->len ? g_array_index(text->line_starts, uint32_t, line)
                                         : text->length;
}

struct text_position text_get_position(const struct text *text, uint32_t offset)
{
    uint32_t line = 0;
    for (uint32_t end = text->line_starts->len; end - line > 1;) {
        uint32_t middle = line + (end - line) / 2;
        if (get_line_start(text, middle) <= offset)
            line = middle;
        else
            end = middle;
    }
    return (struct text_position){line, offset - get_line_start(text, line)};
}

struct text_range text_get_line(const struct text *text, uint32_t line)
{
    struct text_range range = {get_line_start(text, line), get_line_start(text, line + 1)};
    while (range.end > range.start && is_line_terminator(text_get_unit(text, range.end - 1)))
        range.end--;
    return range;
}

bool text_find_offset(const struct text *text, struct text_position position, uint32_t *offset)
{
    if (position.line >= text->line_starts->len)
        return false;
    struct text_range line = text_get_line(text, position.line);
    *offset = line.start + position.column;
    return position.column <= line.end - line.start;
}

static bool is_white_space(gunichar2 unit)
{
    return g_unichar_isspace(unit) || unit == '\v' || unit == BYTE_ORDER_MARK;
}

struct text_range text_trim(const struct text *text, struct text_range range)
{
    while (range.start < range.end && is_white_space(text_get_unit(text, range.start)))
        range.start++;
    while (range.start < range.end && is_white_space(text_get_unit(text, range.end - 1)))
        range.end--;
    return range;
}

static bool is_surrogate(gunichar unit, gunichar first)
{
    return unit >> SURROGATE_BITS == first >> SURROGATE_BITS;
}

char *text_copy_utf8(const struct text *text, struct text_range range)
{
    GString *utf8 = g_string_sized_new(range.end - range.start);
    for (uint32_t offset = range.start; offset < MIN(range.end, text->length); offset++) {
        gunichar character = text_get_unit(text, offset);
        if (is_surrogate(character, FIRST_HIGH_SURROGATE) &&
            is_surrogate(text_get_unit(text, offset + 1), FIRST_LOW_SURROGATE))
            character = FIRST_SUPPLEMENTARY_CHARACTER +
                        ((character - FIRST_HIGH_SURROGATE) << SURROGATE_BITS) +
                        (text_get_unit(text, ++offset) - FIRST_LOW_SURROGATE);
        if (character && character < 0x80)
            g_string_append_c(utf8, (char)character);
        else
            g_string_append_unichar(utf8, character && g_unichar_validate(character)
                                              ? character
                                              : REPLACEMENT_CHARACTER);
    }
    return g_string_free(utf8, false);
}

char *convert_units_to_utf8(const GArray *units)
{
    struct text text = {.units = units->data, .length = units->len, .is_wide = true};
    return text_copy_utf8(&text, (struct text_range){0, text.length});
}

static struct text_range get_trimmed_line(const struct text *text, uint32_t offset)
{
    return text_trim(text, text_get_line(text, text_get_position(text, offset).line));
}

bool text_is_long_line(const struct text *text, uint32_t offset)
{
    struct text_range line = get_trimmed_line(text, offset);
    return line.end - line.start > MAX_QUOTED_BYTES;
}

char *text_quote(const struct text *text, uint32_t offset)
{
    struct text_range line = get_trimmed_line(text, offset);
    struct text_range excerpt = line;
    if (text_is_long_line(text, offset)) {
        offset = CLAMP(offset, line.start, line.end);
        excerpt = (struct text_range){offset - MIN(offset - line.start, EXCERPT_UNITS_BEFORE),
                                      MIN(offset + EXCERPT_UNITS_AFTER, line.end)};
        excerpt.start += is_surrogate(text_get_unit(text, excerpt.start), FIRST_LOW_SURROGATE);
    }
    g_autofree char *utf8 = text_copy_utf8(text, excerpt);
    return g_strconcat(excerpt.start > line.start ? "..." : "", g_strdelimit(utf8, "\t", ' '),
                       excerpt.end < line.end ? "..." : "", nullptr);
}
