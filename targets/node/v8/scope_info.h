/* Reads a function's name and source range from its ScopeInfo. */
#pragma once

#include "heap.h"

struct source_range {
    int32_t start;
    int32_t end;
};

static inline bool source_range_contains(struct source_range range, int32_t position)
{
    return range.start <= position && position <= range.end;
}

/* Returns the name, or NULL if the function has none. The caller frees it. */
char *scope_info_read_name(const struct v8_heap *heap, tagged_t scope);

struct source_range scope_info_read_range(const struct v8_heap *heap, tagged_t scope);

/* Whether each slot up to the names has the type that `heap->layout` and the flags predict. */
bool scope_info_is_consistent(const struct v8_heap *heap, tagged_t scope);
