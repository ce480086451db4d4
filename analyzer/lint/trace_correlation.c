#include "trace_correlation.h"

#include "analyzer/check/match_key.h"
#include "analyzer/model/finding_stack.h"

static bool has_function_name(const struct frame *frame, const char *name)
{
    g_autofree char *frame_name = normalize_function_name(frame);
    return g_str_equal(frame_name, name);
}

/* Compares base names only, since the program may have been built in another directory. */
static bool is_at_location(const struct frame *frame, struct source_location location)
{
    g_autofree char *name = frame->file ? g_path_get_basename(frame->file) : nullptr;
    g_autofree char *expected_name = g_path_get_basename(location.file);
    return frame->line == location.line && g_strcmp0(name, expected_name) == 0;
}

static bool is_consistent_with_path(const struct frame *frame, const struct call_path *path)
{
    for (const struct path_edge *path_edge = path->first; path_edge; path_edge = path_edge->next)
        if (has_function_name(frame, path_edge->edge->from->function.name))
            return !frame->line || is_at_location(frame, path_edge->edge->location);
    return true;
}

/* libc has several names for one function: fsync, __GI_fsync, __libc_fsync. */
static bool is_in_call(const struct frame *frame, const char *call)
{
    g_autofree char *alias = g_strconcat("_", call, nullptr);
    return has_function_name(frame, call) ||
           (*frame->function == '_' && g_str_has_suffix(frame->function, alias));
}

/*
 * A tail call leaves no frame at its line; then match the callee, if no other frame contradicts
 * `path`.
 */
static bool stack_matches_path(const GPtrArray *stack, const struct call_path *path)
{
    bool has_callee = false;
    bool is_consistent = true;
    for (guint i = 0; i < stack->len; i++) {
        if (is_at_location(stack->pdata[i], path->last->location))
            return true;
        has_callee |= is_in_call(stack->pdata[i], path->last->library_function);
        is_consistent &= is_consistent_with_path(stack->pdata[i], path);
    }
    return has_callee && is_consistent;
}

static bool cycle_contains_callback(const struct call_path *path, const struct frame *callback)
{
    for (const struct path_edge *path_edge = path->first; path_edge; path_edge = path_edge->next)
        if (has_function_name(callback, path_edge->edge->from->function.name))
            return true;
    return false;
}

static bool stall_confirms_path(const struct diagnosis *stall, const GPtrArray *stack,
                                const struct call_path *path)
{
    if (path->rule == LINT_RULE_QUEUE_FLOOD)
        return stall->kind == FINDING_QUEUE_FLOOD &&
               cycle_contains_callback(path, stall->callback_frame);
    return (stall->kind == FINDING_BLOCKING_SYSCALL || stall->kind == FINDING_LOCK_WAIT ||
            stall->kind == FINDING_BLOCKING_CPU) &&
           has_function_name(stall->callback_frame, call_path_get_callback_name(path)) &&
           stack_matches_path(stack, path);
}

void lint_correlate_trace(struct lint *lint, const struct analysis *analysis)
{
    lint->has_trace = true;
    for (guint i = 0; i < analysis->findings->len; i++) {
        const struct finding *finding = analysis->findings->pdata[i];
        g_autoptr(GPtrArray) stack = finding_get_stack(analysis->trace, finding);
        for (guint j = 0; j < lint->paths->len; j++) {
            struct call_path *path = lint_get_path(lint, j);
            if (!stall_confirms_path(&finding->worst, stack, path))
                continue;
            path->measured.count += finding->count;
            path->measured.total_ns += finding->total_ns;
            path->measured.worst_ns = MAX(path->measured.worst_ns, finding->worst.length_ns);
        }
    }
}
