#include "folded.h"

#include "common/base/clock.h"
#include "reports/format/text_output.h"

/* The format has no quoting, so frame and line separators in `name` are escaped. */
static void append_frame(GString *line, const char *name)
{
    g_autofree char *escaped = escape_control_characters(name);
    g_autoptr(GString) frame = g_string_new(escaped);
    g_string_replace(frame, ";", "\\x3b", 0);
    g_string_append_printf(line, ";%s", frame->str);
}

static char *fold_stack(const struct trace *trace, const struct stack_time *stack_time)
{
    static const char *const state_names[] = {FLAME_STATE_NAMES};
    g_autoptr(GPtrArray) frames = stack_time_get_frames(trace, stack_time);
    GString *line = g_string_new(state_names[stack_time->state]);
    for (guint i = frames->len; i-- > 0;)
        append_frame(line, frame_get_label(frames->pdata[i]));
    if (stack_time->syscall) {
        g_autofree char *name = g_strdup_printf("[%s]", stack_time->syscall);
        append_frame(line, name);
    }
    return g_string_free(line, false);
}

static int compare_strings(const void *a, const void *b, void *unused)
{
    return strcmp(a, b);
}

static gboolean print_stack(void *stack, void *total_ns, void *out)
{
    size_t total_us = (GPOINTER_TO_SIZE(total_ns) + US / 2) / US;
    if (total_us)
        fprintf(out, "%s %zu\n", (const char *)stack, total_us);
    return false;
}

bool folded_print(FILE *out, const struct analysis *analysis, struct time_range window,
                  GError **error)
{
    g_autoptr(GArray) stack_times = flame_graph_build(analysis, window, error);
    if (!stack_times)
        return false;
    /* Merge stacks that differ only in line numbers. */
    g_autoptr(GTree) totals = g_tree_new_full(compare_strings, nullptr, g_free, nullptr);
    for (guint i = 0; i < stack_times->len; i++) {
        const struct stack_time *stack_time = &g_array_index(stack_times, struct stack_time, i);
        char *stack = fold_stack(analysis->trace, stack_time);
        size_t total_ns = GPOINTER_TO_SIZE(g_tree_lookup(totals, stack)) + stack_time->duration_ns;
        g_tree_insert(totals, stack, GSIZE_TO_POINTER(total_ns));
    }
    g_tree_foreach(totals, print_stack, out);
    return true;
}
