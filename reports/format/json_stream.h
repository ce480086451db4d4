/* Prints a JSON value, or streams an object by member: Jansson needs 4 KB for each callback. */
#pragma once

#include <jansson.h>
#include <stdio.h>

void json_print(FILE *out, const json_t *json);

struct json_stream {
    FILE *out;
    bool has_members;
    bool is_in_list;
    bool has_items;
};

/* The output equals that of json_print(). `key` is not escaped. Steals `value` and `item`. */
struct json_stream json_stream_begin(FILE *out);
void json_stream_add(struct json_stream *stream, const char *key, json_t *value);
void json_stream_end(struct json_stream *stream);

/* The list ends at the next member, or at json_stream_end(). */
void json_stream_begin_list(struct json_stream *stream, const char *key);
void json_stream_append(struct json_stream *stream, json_t *item);
