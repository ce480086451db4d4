#include "function_identity.h"

#include "common/base/compare.h"

bool frame_is_unnamed(const struct frame *frame)
{
    return frame && strstr(frame->function, "+0x");
}

bool frame_is_anonymous(const struct frame *frame)
{
    return g_str_equal(frame->function, ANONYMOUS_FUNCTION);
}

int frames_compare_functions(const struct frame *a, const struct frame *b)
{
    if (!a || !b)
        return (a == nullptr) - (b == nullptr);
    int order = strcmp(a->function, b->function);
    order = order ? order : compare_ascending(a->defined_at, b->defined_at);
    order = order ? order : compare_ascending(a->defined_column, b->defined_column);
    return order           ? order
           : a->defined_at ? g_strcmp0(a->file, b->file)
                           : g_strcmp0(a->module, b->module);
}

int frames_compare_lines(const struct frame *a, const struct frame *b)
{
    return compare_ascending(a->line, b->line)
               ?: compare_ascending(a->is_on_long_line ? a->column : 0,
                                    b->is_on_long_line ? b->column : 0);
}

bool frames_share_function(const struct frame *a, const struct frame *b)
{
    return frames_compare_functions(a, b) == 0;
}

guint frame_hash_function(const struct frame *frame)
{
    return frame ? g_str_hash(frame->function) + frame->defined_at * 31 + frame->defined_column : 0;
}

static gboolean are_functions_equal(const void *a, const void *b)
{
    return frames_share_function(a, b);
}

GHashTable *frame_create_function_map(GDestroyNotify free_value)
{
    return g_hash_table_new_full((GHashFunc)frame_hash_function, are_functions_equal, nullptr,
                                 free_value);
}
