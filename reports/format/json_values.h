/* Value constructors and the schema version, shared by all JSON output. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

enum {
    JSON_SCHEMA_VERSION = 1,
};

/* Both replace invalid UTF-8, and return NULL for NULL. json_steal_text() frees `text`. */
json_t *json_from_text(const char *text);
json_t *json_steal_text(char *text);

static inline json_t *json_from_uint64(uint64_t value)
{
    return json_integer((json_int_t)MIN(value, (uint64_t)INT64_MAX));
}
