#include "finding_stack.h"

#include "frame_patterns.h"
#include "stacks.h"

static guint find_function_index(const GPtrArray *frames, const struct frame *function)
{
    guint index = 0;
    while (index < frames->len && !frames_share_function(frames->pdata[index], function))
        index++;
    return index;
}

static const struct frame *get_callback_frame(const struct finding *finding)
{
    return finding->worst.blocking_callback ? finding->worst.blocking_callback
                                            : finding->worst.callback_frame;
}

static bool has_unnamed_function(const GPtrArray *frames, const char *file)
{
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        if (g_str_equal(frame->function, UNNAMED_FUNCTION) && g_strcmp0(frame->file, file) == 0)
            return true;
    }
    return false;
}

static bool lacks_callback(const GPtrArray *frames, const struct frame *callback)
{
    if (!callback || frames->len == 0 || find_function_index(frames, callback) < frames->len ||
        has_unnamed_function(frames, callback->file))
        return false;
    guint end = stack_find_loop_index(frames);
    bool may_be_outermost = end > 0 && end < frames->len && frame_is_unnamed(callback) &&
                            stack_frame_is_user_code(frames, end - 1);
    return !may_be_outermost;
}

enum stack_gap finding_get_stack_gap(const struct trace *trace, const struct finding *finding,
                                     const struct frame *frame)
{
    g_autoptr(GPtrArray) frames = stack_get_frames(trace, finding->worst.stack);
    if (frame != get_callback_frame(finding) || !lacks_callback(frames, frame))
        return STACK_GAP_NONE;
    return stack_find_loop_index(frames) < frames->len ? STACK_GAP_TAIL_CALL : STACK_GAP_TRUNCATED;
}

GPtrArray *finding_get_stack(const struct trace *trace, const struct finding *finding)
{
    GPtrArray *frames = stack_get_frames(trace, finding->worst.stack);
    if (frames->len == 0 && finding->worst.cause_frame)
        g_ptr_array_add(frames, (void *)finding->worst.cause_frame);
    else if (lacks_callback(frames, get_callback_frame(finding)))
        g_ptr_array_insert(frames, (int)stack_find_loop_index(frames),
                           (void *)get_callback_frame(finding));
    return frames;
}

GPtrArray *finding_get_user_stack(const struct trace *trace, const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_stack(trace, finding);
    GPtrArray *user_frames = g_ptr_array_new();
    if (finding->worst.cause_frame)
        g_ptr_array_add(user_frames, (void *)finding->worst.cause_frame);
    guint end = stack_find_loop_index(frames);
    guint callback = find_function_index(frames, get_callback_frame(finding));
    while (end > callback + 1 && frame_is_unnamed(frames->pdata[end - 1]))
        end--;
    for (guint i = find_function_index(frames, finding->worst.cause_frame) + 1; i < end; i++)
        if (stack_frame_is_user_code(frames, i))
            g_ptr_array_add(user_frames, frames->pdata[i]);
    return user_frames;
}

static bool is_trampoline_frame(const struct frame *frame)
{
    return frame->category == FRAME_LOOP && frame_has_role(frame, FRAME_ROLE_TRAMPOLINE);
}

const struct frame *finding_get_callee(const struct trace *trace, const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_stack(trace, finding);
    guint index = find_function_index(frames, finding->worst.cause_frame);
    for (guint i = index < frames->len ? index : 0; i-- > 0;)
        if (!is_trampoline_frame(frames->pdata[i]))
            return frame_is_unnamed(frames->pdata[i]) ? nullptr : frames->pdata[i];
    return nullptr;
}

const struct frame *finding_get_package_frame(const struct trace *trace,
                                              const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_stack(trace, finding);
    guint index = find_function_index(frames, finding->worst.cause_frame);
    for (guint i = 0; i < index && index < frames->len; i++)
        if (((const struct frame *)frames->pdata[i])->category == FRAME_PACKAGE)
            return frames->pdata[i];
    return nullptr;
}
