#pragma once

#include "common/base/compare.h"

#include <glib.h>
#include <stdint.h>

struct source_location {
    const char *file; /* interned: equal paths are the same pointer */
    uint32_t line;
};

/* Orders by `file`, then by `line`. */
static inline int source_location_compare(const void *location, const void *other)
{
    const struct source_location *first = location, *second = other;
    return g_strcmp0(first->file, second->file) ?: compare_ascending(first->line, second->line);
}

static inline gboolean source_location_equal(const void *location, const void *other)
{
    return source_location_compare(location, other) == 0;
}

static inline guint source_location_hash(const void *key)
{
    const struct source_location *location = key;
    return g_direct_hash(location->file) * 31 + location->line;
}
