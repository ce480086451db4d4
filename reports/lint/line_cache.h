/* Reads the source lines that diagnostics quote. Caches the last file. */
#pragma once

#include "analyzer/model/source_location.h"

/* Starts zeroed. */
struct line_cache {
    const char *file;
    GStrv lines;
    guint line_count;
};

void line_cache_clear(struct line_cache *cache);

/* Returns the trimmed line, for g_free(), or NULL if it cannot be read. */
char *line_cache_read(struct line_cache *cache, struct source_location location);
