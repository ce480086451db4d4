/* Selects callbacks by FILE:LINE or FILE:LINE:COLUMN, where FILE is any suffix of the path. */
#pragma once

#include "common/trace/frame.h"

#include <glib.h>

struct location_query {
    const char *file; /* points into the parsed text, and is not terminated */
    size_t file_length;
    uint32_t line;   /* 0 if the text is not a location, which then matches nothing */
    uint32_t column; /* 0 matches any */
};

struct location_query location_query_parse(const char *text);
bool location_query_matches(const struct location_query *query, const struct frame *frame);

/* Lists those of `frames` in the query's file that are nearest to its line. NULL if it has none. */
char *location_query_suggest(const struct location_query *query, const GPtrArray *frames);
