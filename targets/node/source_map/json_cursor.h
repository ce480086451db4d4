/*
 * A pull parser for JSON that copies nothing. Most of a source map is strings that are never
 * needed, and decoding them, as a general parser does, would take most of the time.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The undecoded bytes between a string's quotes. `start` is NULL for a null or a missing value. */
struct json_string {
    const char *start;
    size_t size;
};

/* After a syntax error or a value of another type, every function fails and returns zeros. */
struct json_cursor {
    const char *position;
    const char *end;
    bool has_failed;
    bool is_at_first_item; /* of the array or object that was just entered */
};

/* Consumes `bracket`, which is '{' or '['. */
void json_cursor_enter(struct json_cursor *cursor, char bracket);

/* Each returns false, and leaves the object or array, if it has no more values. */
bool json_cursor_next_member(struct json_cursor *cursor, struct json_string *key);
bool json_cursor_next_element(struct json_cursor *cursor);

/* Consumes the next value only if it is null. */
bool json_cursor_accept_null(struct json_cursor *cursor);

struct json_string json_cursor_read_string(struct json_cursor *cursor);

/* Reads an integer from 0 to INT32_MAX. */
uint32_t json_cursor_read_index(struct json_cursor *cursor);

void json_cursor_skip_value(struct json_cursor *cursor);

/* Fails unless only white space remains. */
void json_cursor_expect_end(struct json_cursor *cursor);

/* Returns an array of gunichar2, or NULL if `string` is null or has an invalid escape. */
GArray *json_string_decode_units(struct json_string string);

/* The same in UTF-8. The caller frees it. */
char *json_string_decode_utf8(struct json_string string);
