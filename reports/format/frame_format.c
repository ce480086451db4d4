#include "frame_format.h"

#include "analyzer/model/loop_profile.h"

#include <string.h>

struct noun {
    const char *singular;
    const char *plural;
};

static struct noun find_noun(enum queue queue, enum source source)
{
    static const struct noun by_queue[QUEUE_COUNT] = {
        [QUEUE_MAIN] = {"script", "scripts"},
        [QUEUE_TIMERS] = {"timer", "timers"},
        [QUEUE_IO] = {"I/O callback", "I/O callbacks"},
        [QUEUE_IMMEDIATE] = {"immediate", "immediates"},
        [QUEUE_CLOSE] = {"close callback", "close callbacks"},
        [QUEUE_TICK] = {"tick", "ticks"},
        [QUEUE_MICROTASK] = {"microtask", "microtasks"},
    };
    static const struct noun by_source[SOURCE_COUNT] = {
        [SOURCE_READ] = {"read", "reads"},
        [SOURCE_ACCEPT] = {"new connection", "new connections"},
        [SOURCE_CONNECT] = {"connect", "connects"},
        [SOURCE_WATCH] = {"watch", "watches"},
        [SOURCE_JOB] = {"pool job", "pool jobs"},
    };
    return by_source[source].singular ? by_source[source] : by_queue[queue];
}

const char *get_callback_noun(enum queue queue, enum source source)
{
    return find_noun(queue, source).singular;
}

const char *get_callback_plural_noun(enum queue queue, enum source source)
{
    return find_noun(queue, source).plural;
}

char *format_callback(const struct callback *callback)
{
    if (frame_is_synthetic(callback->frame))
        return g_strdup(callback->frame->function);
    g_autofree char *name = format_callback_name(callback->frame);
    return g_strjoin(" ", get_callback_noun(callback->queue, callback->source), name, nullptr);
}

char *format_callback_name(const struct frame *frame)
{
    bool is_resumption = frame->defined_at && frame->line && frame->line != frame->defined_at;
    g_autofree char *location = is_resumption ? format_short_location(frame) : nullptr;
    return g_strconcat(frame_get_label(frame), location ? " at " : nullptr, location, nullptr);
}

char *format_frame(const struct frame *frame)
{
    g_autofree char *location = format_short_location(frame);
    const char *label = frame_get_label(frame);
    bool adds_nothing =
        !*location ||
        (frame->label && g_str_has_suffix(location, label + strlen(ANONYMOUS_LABEL_PREFIX)));
    return adds_nothing ? g_strdup(label) : g_strdup_printf("%s (%s)", label, location);
}

static char *format_position(const char *path, const struct frame *frame)
{
    if (frame->line && frame->column && frame->is_on_long_line)
        return g_strdup_printf("%s:%u:%u", path, frame->line, frame->column);
    return frame->line ? g_strdup_printf("%s:%u", path, frame->line) : g_strdup(path);
}

char *format_location(const struct frame *frame)
{
    return frame->file ? format_position(frame->file, frame) : g_strdup(frame->module ?: "");
}

char *format_short_location(const struct frame *frame)
{
    g_autofree char *location = format_location(frame);
    const char *library_path = find_library_path(location);
    if (library_path)
        return g_strdup(library_path);
    if (frame->short_path)
        return format_position(frame->short_path, frame);
    if (frame->language && frame->file && !g_path_is_absolute(frame->file))
        return g_steal_pointer(&location);
    const char *slash = strrchr(location, '/');
    return g_strdup(slash ? slash + 1 : location);
}
