#include "location_query.h"

#include "common/base/compare.h"

#include <string.h>

enum {
    MAX_SUGGESTIONS = 3,
};

/* Removes ":NUMBER" from the end of `query->file`. Returns the number, or 0 if there is none. */
static uint32_t remove_number(struct location_query *query)
{
    const char *colon = memrchr(query->file, ':', query->file_length);
    if (!colon)
        return 0;
    g_autofree char *digits = g_strndup(colon + 1, query->file + query->file_length - colon - 1);
    guint64 number;
    if (!g_ascii_string_to_unsigned(digits, 10, 1, UINT32_MAX, &number, nullptr))
        return 0;
    query->file_length = colon - query->file;
    return (uint32_t)number;
}

struct location_query location_query_parse(const char *text)
{
    while (g_str_has_prefix(text, "./") || g_str_has_prefix(text, "../"))
        text = strchr(text, '/') + 1;
    struct location_query query = {text, strlen(text)};
    uint32_t last = remove_number(&query);
    uint32_t first = last ? remove_number(&query) : 0;
    query.line = first ?: last;
    query.column = first ? last : 0;
    return query;
}

static bool is_in_file(const struct location_query *query, const struct frame *frame)
{
    size_t length = frame->file ? strlen(frame->file) : 0;
    if (!query->line || !query->file_length || length < query->file_length)
        return false;
    const char *suffix = frame->file + length - query->file_length;
    return memcmp(suffix, query->file, query->file_length) == 0 &&
           (suffix == frame->file || suffix[-1] == '/');
}

bool location_query_matches(const struct location_query *query, const struct frame *frame)
{
    return frame->line == query->line && (!query->column || frame->column == query->column) &&
           is_in_file(query, frame);
}

static int compare_by_distance(const void *a, const void *b, void *line)
{
    const struct frame *first = *(const struct frame *const *)a;
    const struct frame *second = *(const struct frame *const *)b;
    int64_t target = *(const uint32_t *)line;
    return compare_ascending(ABS(first->line - target), ABS(second->line - target))
               ?: compare_ascending(first->line, second->line);
}

char *location_query_suggest(const struct location_query *query, const GPtrArray *frames)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < frames->len; i++)
        if (is_in_file(query, frames->pdata[i]))
            g_ptr_array_add(candidates, frames->pdata[i]);
    if (candidates->len == 0)
        return nullptr;
    g_ptr_array_sort_with_data(candidates, compare_by_distance, (void *)&query->line);
    GString *list = g_string_new(nullptr);
    for (guint i = 0, count = 0, last_line = 0; i < candidates->len && count < MAX_SUGGESTIONS;
         i++) {
        const struct frame *frame = candidates->pdata[i];
        if (frame->line != last_line)
            g_string_append_printf(list, "%s%.*s:%u %s", count++ ? ", " : "",
                                   (int)query->file_length, query->file, frame->line,
                                   frame->function);
        last_line = frame->line;
    }
    return g_string_free(list, false);
}
