#include "json_cursor.h"

#include "text.h"

#include <math.h>
#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_NUMBER_BYTES = 64,
    UNICODE_ESCAPE_DIGITS = 4,
};

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

/* Skips white space. Returns 0 at the end, or after a failure. */
static char peek_character(struct json_cursor *cursor)
{
    while (cursor->position < cursor->end && is_one_of(*cursor->position, " \t\r\n"))
        cursor->position++;
    return cursor->position < cursor->end && !cursor->has_failed ? *cursor->position : 0;
}

static bool accept_token(struct json_cursor *cursor, const char *token)
{
    size_t size = strlen(token);
    bool matches = peek_character(cursor) == *token &&
                   size <= (size_t)(cursor->end - cursor->position) &&
                   memcmp(cursor->position, token, size) == 0;
    cursor->position += matches ? size : 0;
    return matches;
}

static void expect_token(struct json_cursor *cursor, const char *token)
{
    cursor->has_failed |= !accept_token(cursor, token);
}

void json_cursor_enter(struct json_cursor *cursor, char bracket)
{
    expect_token(cursor, (char[]){bracket, '\0'});
    cursor->is_at_first_item = true;
}

static bool advance_to_item(struct json_cursor *cursor, const char *closing_bracket)
{
    bool has_item = !accept_token(cursor, closing_bracket);
    if (has_item && !cursor->is_at_first_item)
        expect_token(cursor, ",");
    cursor->is_at_first_item = false;
    return has_item && !cursor->has_failed;
}

bool json_cursor_next_member(struct json_cursor *cursor, struct json_string *key)
{
    if (!advance_to_item(cursor, "}"))
        return false;
    *key = json_cursor_read_string(cursor);
    expect_token(cursor, ":");
    return !cursor->has_failed;
}

bool json_cursor_next_element(struct json_cursor *cursor)
{
    return advance_to_item(cursor, "]");
}

bool json_cursor_accept_null(struct json_cursor *cursor)
{
    return accept_token(cursor, "null");
}

/* The string's opening quote ends the search for backslashes. */
static bool is_escaped(const char *quote)
{
    const char *first_backslash = quote;
    while (first_backslash[-1] == '\\')
        first_backslash--;
    return (quote - first_backslash) % 2;
}

struct json_string json_cursor_read_string(struct json_cursor *cursor)
{
    expect_token(cursor, "\"");
    for (const char *start = cursor->position; !cursor->has_failed;) {
        const char *quote = memchr(cursor->position, '"', cursor->end - cursor->position);
        cursor->has_failed = !quote;
        cursor->position = quote ? quote + 1 : cursor->end;
        if (quote && !is_escaped(quote))
            return (struct json_string){start, quote - start};
    }
    return (struct json_string){};
}

static double read_number(struct json_cursor *cursor)
{
    char digits[MAX_NUMBER_BYTES + 1] = "";
    char *end;
    size_t size = 0;
    peek_character(cursor);
    while (size < MAX_NUMBER_BYTES && cursor->position < cursor->end &&
           is_one_of(*cursor->position, "+-.eE" G_CSET_DIGITS))
        digits[size++] = *cursor->position++;
    double number = g_ascii_strtod(digits, &end);
    cursor->has_failed |= size == 0 || *end;
    return number;
}

uint32_t json_cursor_read_index(struct json_cursor *cursor)
{
    double number = read_number(cursor);
    cursor->has_failed |= number < 0 || number > INT32_MAX || number != floor(number);
    return cursor->has_failed ? 0 : (uint32_t)number;
}

static void skip_nested_value(struct json_cursor *cursor, int depth)
{
    char first = peek_character(cursor);
    cursor->has_failed |= depth > MAX_DEPTH;
    if (first == '{' || first == '[') {
        json_cursor_enter(cursor, first);
        while (first == '{' ? json_cursor_next_member(cursor, &(struct json_string){})
                            : json_cursor_next_element(cursor))
            skip_nested_value(cursor, depth + 1);
    } else if (first == '"') {
        json_cursor_read_string(cursor);
    } else if (!json_cursor_accept_null(cursor) && !accept_token(cursor, "true") &&
               !accept_token(cursor, "false")) {
        read_number(cursor);
    }
}

void json_cursor_skip_value(struct json_cursor *cursor)
{
    skip_nested_value(cursor, 0);
}

void json_cursor_expect_end(struct json_cursor *cursor)
{
    peek_character(cursor);
    cursor->has_failed |= cursor->position != cursor->end;
}

/* Decodes the escape after a backslash, and advances `position`. Returns -1 if it is invalid. */
static int decode_escape(const char **position, const char *end)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char values[] = "\"\\/\b\f\n\r\t";
    char letter = *position < end ? *(*position)++ : 0;
    int unit = 0;
    if (letter != 'u')
        return is_one_of(letter, letters) ? values[strchr(letters, letter) - letters] : -1;
    for (int i = 0; i < UNICODE_ESCAPE_DIGITS; i++) {
        if (*position == end || !g_ascii_isxdigit(**position))
            return -1;
        unit = unit << 4 | g_ascii_xdigit_value(*(*position)++);
    }
    return unit;
}

GArray *json_string_decode_units(struct json_string string)
{
    if (!string.start)
        return nullptr;
    g_autoptr(GArray) units = g_array_sized_new(false, false, sizeof(gunichar2), string.size);
    for (const char *position = string.start, *end = position + string.size;;) {
        const char *backslash = memchr(position, '\\', end - position);
        append_utf8_as_units(units, position, (backslash ?: end) - position);
        if (!backslash)
            return g_steal_pointer(&units);
        position = backslash + 1;
        int unit = decode_escape(&position, end);
        if (unit < 0)
            return nullptr;
        g_array_append_vals(units, &(gunichar2){unit}, 1);
    }
}

char *json_string_decode_utf8(struct json_string string)
{
    g_autoptr(GArray) units = json_string_decode_units(string);
    return units ? convert_units_to_utf8(units) : nullptr;
}
