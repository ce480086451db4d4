/* The stacks of the flame graph, without the runtime's frames that lead to user code. */
#include "page_data.h"

#include "analyzer/model/stacks.h"
#include "analyzer/selection/flame_graph.h"
#include "reports/format/frame_format.h"

enum {
    MAX_STACKS = 1000,
    MAX_CALLEES = 4, /* kept below the innermost user frame */
    MAX_DEPTH = 40,
    MAX_DEPTH_WITHOUT_USER_FRAME = 8,
};

struct frame_name_table {
    json_t *list;
    json_t *indexes; /* into `list`, keyed by function and file */
};

static json_t *intern_frame_name(const struct frame_name_table *names, const char *name,
                                 const char *file, bool is_user_code)
{
    g_autofree char *key = g_strdup_printf("%d%s\n%s", is_user_code, name, file);
    if (!json_object_get(names->indexes, key)) {
        json_object_set_new(names->indexes, key, json_from_uint64(json_array_size(names->list)));
        json_array_append_new(names->list, json_pack("{s:s, s:s, s:b}", "name", name, "file", file,
                                                     "is_user_code", is_user_code));
    }
    return json_incref(json_object_get(names->indexes, key));
}

static json_t *serialize_frame(const struct frame_name_table *names, const struct frame *frame,
                               bool is_user_code)
{
    struct frame definition = *frame;
    definition.line = frame->defined_at;
    definition.column = frame->defined_column;
    g_autofree char *file = format_short_location(&definition);
    return intern_frame_name(names, frame_get_label(frame), file, is_user_code);
}

/* Returns frame indexes, outermost first. Without a user frame, keeps only the innermost frames. */
static json_t *serialize_frames(const struct frame_name_table *names, const GPtrArray *frames)
{
    guint end = stack_find_loop_index(frames);
    guint first_user = 0;
    while (first_user < end && !stack_frame_is_user_code(frames, first_user))
        first_user++;
    guint first = first_user < end ? first_user - MIN(first_user, MAX_CALLEES) : 0;
    size_t depth = first_user < end ? MAX_DEPTH : MAX_DEPTH_WITHOUT_USER_FRAME;
    guint last = end ? end : frames->len;
    json_t *path = json_array();
    for (guint i = first; i < last && json_array_size(path) < depth; i++) {
        const struct frame *frame = frames->pdata[i];
        bool is_user_code = stack_frame_is_user_code(frames, i);
        if (i < first_user || first_user == end || is_user_code || frame->category == FRAME_PACKAGE)
            json_array_insert_new(path, 0, serialize_frame(names, frame, is_user_code));
    }
    return path;
}

static json_t *serialize_stack_time(const struct frame_name_table *names, const struct trace *trace,
                                    const struct stack_time *stack_time)
{
    static const char *const css_classes[FLAME_STATE_COUNT] = {
        [FLAME_ON_CPU] = "on-cpu", [FLAME_ASLEEP] = "asleep", [FLAME_RUNNABLE] = "runnable"};
    static const char *const state_names[] = {FLAME_STATE_NAMES};
    g_autoptr(GPtrArray) frames = stack_time_get_frames(trace, stack_time);
    json_t *path = serialize_frames(names, frames);
    json_array_insert_new(path, 0,
                          intern_frame_name(names, state_names[stack_time->state], "", false));
    if (stack_time->syscall)
        json_array_append_new(path,
                              intern_frame_name(names, stack_time->syscall, "system call", false));
    return json_pack("{s:s, s:o, s:o}", "state", css_classes[stack_time->state], "path", path, "ns",
                     json_from_uint64(stack_time->duration_ns));
}

json_t *page_serialize_flame_graph(const struct timeline_selection *selection, GError **error)
{
    g_autoptr(GArray) stack_times =
        flame_graph_build(selection->analysis, selection->window, error);
    if (!stack_times)
        return nullptr;
    json_auto_t *indexes = json_object();
    struct frame_name_table names = {json_array(), indexes};
    json_t *stacks = json_array();
    for (guint i = 0; i < MIN(stack_times->len, MAX_STACKS); i++)
        json_array_append_new(
            stacks, serialize_stack_time(&names, selection->analysis->trace,
                                         &g_array_index(stack_times, struct stack_time, i)));
    return json_pack(
        "{s:o, s:o}", "frames", names.list, "stacks",
        page_serialize_truncated_list(stacks, stack_times->len, "short stacks", "--folded"));
}
