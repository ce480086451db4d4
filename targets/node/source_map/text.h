/* Source text in UTF-16 code units, which is what V8 and source maps count. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Both count from 0. */
struct text_position {
    uint32_t line;
    uint32_t column;
};

struct text_range {
    uint32_t start;
    uint32_t end; /* exclusive */
};

struct text {
    GBytes *bytes;
    const void *units;
    uint32_t length;
    bool is_wide;        /* otherwise each unit is one byte of Latin-1 */
    GArray *line_starts; /* uint32_t */
};

/* Each takes a reference to `bytes`. Returns NULL if there are more lines than the limit. */
struct text *text_new(GBytes *bytes, bool is_wide);

/* Drops a byte order mark, and replaces invalid sequences. */
struct text *text_new_from_utf8(GBytes *bytes);

void text_free(struct text *text);
typedef struct text text_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_t, text_free)

/* Returns the memory that `text` uses, in bytes. `text` may be NULL. */
size_t text_get_size(const struct text *text);

static inline int compare_text_positions(struct text_position a, struct text_position b)
{
    return a.line != b.line ? (a.line > b.line) - (a.line < b.line)
                            : (a.column > b.column) - (a.column < b.column);
}

/* Returns 0 if `offset` is past the end. */
static inline gunichar2 text_get_unit(const struct text *text, uint32_t offset)
{
    if (offset >= text->length)
        return 0;
    return text->is_wide ? ((const gunichar2 *)text->units)[offset]
                         : ((const uint8_t *)text->units)[offset];
}

struct text_position text_get_position(const struct text *text, uint32_t offset);

/* Returns false if `text` has no such position. */
bool text_find_offset(const struct text *text, struct text_position position, uint32_t *offset);

/* Returns the range of `line`, which must exist, without its terminator. */
struct text_range text_get_line(const struct text *text, uint32_t line);

/* Returns `range` without its leading and trailing white space. */
struct text_range text_trim(const struct text *text, struct text_range range);

/* Returns `range` in UTF-8, with U+FFFD for a NUL or a lone surrogate. The caller frees it. */
char *text_copy_utf8(const struct text *text, struct text_range range);

/* Whether the line of `offset` is too long to quote, as in minified code. */
bool text_is_long_line(const struct text *text, uint32_t offset);

/* Returns the line of `offset` without its indentation, or if it is long, an excerpt around it. */
char *text_quote(const struct text *text, uint32_t offset);

/* Appends `size` bytes of UTF-8 to an array of gunichar2. */
void append_utf8_as_units(GArray *units, const char *utf8, size_t size);

/* Converts an array of gunichar2 to its bytes, and frees it. */
GBytes *convert_units_to_bytes(GArray *units);

/* As text_copy_utf8(), for an array of gunichar2. */
char *convert_units_to_utf8(const GArray *units);
