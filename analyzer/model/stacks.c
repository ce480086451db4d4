#include "stacks.h"

#include "frame_patterns.h"

/* The usual names of a function that only reads the clock, without regard to case. */
static const char clock_name_pattern[] =
    "(^|_|::|get)(now|clock|monotonic|elapsed|timestamp)|"
    "^(get|read|current)?_?(u|m|n|us|ms|hr|mono)?_?time(_?[mun]s)?$";

GPtrArray *stack_get_frames(const struct trace *trace, uint32_t stack)
{
    const GArray *indexes = trace_get_stack(trace, stack);
    GPtrArray *frames = g_ptr_array_new();
    for (guint i = 0; indexes && i < indexes->len; i++)
        for (const struct frame *frame =
                 trace_get_frame(trace, g_array_index(indexes, uint32_t, i));
             frame; frame = frame->inlined_into)
            g_ptr_array_add(frames, (void *)frame);
    return frames;
}

static enum frame_category get_category(const GPtrArray *frames, guint index)
{
    return ((const struct frame *)frames->pdata[index])->category;
}

/* A frame without a file is library code if a caller in the same module has a file. */
static bool is_statically_linked_library(const GPtrArray *frames, guint index)
{
    const struct frame *frame = frames->pdata[index];
    for (guint i = index + 1; !frame->file && i < frames->len; i++) {
        const struct frame *caller = frames->pdata[i];
        if (caller->category == FRAME_USER && caller->file &&
            g_strcmp0(caller->module, frame->module) == 0)
            return true;
    }
    return false;
}

bool stack_frame_is_user_code(const GPtrArray *frames, guint index)
{
    return get_category(frames, index) == FRAME_USER &&
           !is_statically_linked_library(frames, index);
}

static bool runs_loop(const struct frame *frame)
{
    return frame_has_role(frame, FRAME_ROLE_LOOP_ENTRY) ||
           !frame_has_role(frame, FRAME_ROLE_LOOP_API);
}

guint stack_find_loop_index(const GPtrArray *frames)
{
    guint index = frames->len;
    while (index > 0 && get_category(frames, index - 1) != FRAME_LOOP)
        index--;
    /* In a truncated stack, these frames may be a call from the callback into the runtime. */
    if (index == 0 || (index < frames->len && !runs_loop(frames->pdata[index - 1])))
        return frames->len;
    while (index > 0 && get_category(frames, index - 1) == FRAME_LOOP)
        index--;
    return index;
}

/* A function such as now_ms() is not the cause of a stall: the loop that calls it is. */
static bool only_reads_clock(const GPtrArray *frames, guint index)
{
    bool calls_clock = false;
    for (guint i = 0; i < index; i++) {
        const struct frame *callee = frames->pdata[i];
        calls_clock |=
            g_strcmp0(callee->module, "[vdso]") == 0 || strstr(callee->function, "clock_gettime");
    }
    return calls_clock && index + 1 < frames->len &&
           get_category(frames, index + 1) == FRAME_USER &&
           g_regex_match_simple(clock_name_pattern,
                                ((const struct frame *)frames->pdata[index])->function,
                                G_REGEX_CASELESS, 0);
}

GPtrArray *stack_get_cause_candidates(const struct trace *trace, uint32_t stack)
{
    g_autoptr(GPtrArray) frames = stack_get_frames(trace, stack);
    GPtrArray *candidates = g_ptr_array_new();
    guint end = stack_find_loop_index(frames);
    for (guint i = 0; i < end; i++)
        if (stack_frame_is_user_code(frames, i) &&
            (candidates->len > 0 || !only_reads_clock(frames, i)))
            g_ptr_array_add(candidates, frames->pdata[i]);
    for (guint i = 0, user_frame_count = candidates->len; i < end && !user_frame_count; i++)
        if (get_category(frames, i) == FRAME_PACKAGE)
            g_ptr_array_add(candidates, frames->pdata[i]);
    return candidates;
}

const struct frame *stack_find_cause_frame(const struct trace *trace, uint32_t stack)
{
    g_autoptr(GPtrArray) candidates = stack_get_cause_candidates(trace, stack);
    return candidates->len ? candidates->pdata[0] : nullptr;
}

const struct frame *stack_find_callback(const struct trace *trace, uint32_t stack)
{
    g_autoptr(GPtrArray) frames = stack_get_frames(trace, stack);
    const struct frame *outermost = nullptr;
    guint end = stack_find_loop_index(frames);
    for (guint i = end < frames->len ? end : 0; i-- > 0;) {
        if (stack_frame_is_user_code(frames, i) && !frame_is_unnamed(frames->pdata[i]))
            return frames->pdata[i];
        if (stack_frame_is_user_code(frames, i) && !outermost)
            outermost = frames->pdata[i];
    }
    return outermost;
}
