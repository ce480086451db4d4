#include "frame.h"

#include <glib.h>

bool frame_has_name(const struct frame *frame, const char *name)
{
    return g_str_equal(frame->function, name) || g_str_equal(frame_get_label(frame), name);
}

void frame_set_label(struct frame *frame)
{
    if (!frame->file || !g_str_equal(frame->function, ANONYMOUS_FUNCTION))
        return;
    const char *path = frame->short_path ?: frame->file;
    int max_slashes =
        frame->short_path || frame->category != FRAME_USER; /* enough to tell src/ from dist/ */
    const char *start = path + strlen(path);
    while (start > path && (start[-1] != '/' || max_slashes-- > 0))
        start--;
    GString *label = g_string_append(g_string_new(ANONYMOUS_LABEL_PREFIX), start);
    if (frame->defined_at)
        g_string_append_printf(label, ":%u", frame->defined_at);
    if (frame->defined_at && frame->defined_column && frame->is_on_long_line)
        g_string_append_printf(label, ":%u", frame->defined_column);
    frame->label = g_string_free(label, false);
}

void frame_clear(struct frame *frame)
{
    if (frame->inlined_into)
        frame_clear(frame->inlined_into);
    g_free(frame->inlined_into);
    g_free(frame->function);
    g_free(frame->file);
    g_free(frame->text);
    g_free(frame->module);
    g_free(frame->short_path);
    g_free(frame->map_error);
    g_free(frame->generated_name);
    g_free(frame->label);
}

struct frame frame_copy(const struct frame *frame)
{
    struct frame copy = *frame;
    copy.function = g_strdup(frame->function);
    copy.file = g_strdup(frame->file);
    copy.module = g_strdup(frame->module);
    copy.label = g_strdup(frame->label);
    copy.text = g_strdup(frame->text);
    copy.short_path = g_strdup(frame->short_path);
    copy.map_error = g_strdup(frame->map_error);
    copy.generated_name = g_strdup(frame->generated_name);
    if (frame->inlined_into)
        *(copy.inlined_into = g_new(struct frame, 1)) = frame_copy(frame->inlined_into);
    return copy;
}
