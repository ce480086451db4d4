#include "frame_patterns.h"

#include "stacks.h"

/* g_pattern_match_simple() would allocate and compile `glob` for each frame. */
static bool matches_glob(const char *glob, const char *text)
{
    for (; *glob != '*'; glob++, text++)
        if (*glob != *text || !*glob)
            return *glob == *text;
    for (glob++; *glob && !matches_glob(glob, text); text++)
        if (!*text)
            return false;
    return true;
}

static bool has_matching_frame(const struct frame *const *frames, guint count, const char *function,
                               const char *file)
{
    for (guint i = 0; i < count; i++)
        if (frames[i]->category != FRAME_USER &&
            (!function || matches_glob(function, frames[i]->function)) &&
            (!file || matches_glob(file, frames[i]->file ?: "")))
            return true;
    return false;
}

static const struct frame_pattern *find_pattern(const struct frame *const *frames, guint count,
                                                enum frame_role role)
{
    for (const struct loop_profile *const *profile = loop_profiles; *profile; profile++)
        for (const struct frame_pattern *pattern = (*profile)->patterns; pattern->role; pattern++)
            if (pattern->role == role &&
                has_matching_frame(frames, count, pattern->function, pattern->file) &&
                has_matching_frame(frames, count, pattern->caller, nullptr))
                return pattern;
    return nullptr;
}

static const struct frame_pattern *find_stack_pattern(const struct trace *trace, uint32_t stack,
                                                      enum frame_role role)
{
    g_autoptr(GPtrArray) frames = stack_get_frames(trace, stack);
    return find_pattern((const struct frame *const *)frames->pdata, frames->len, role);
}

bool frame_has_role(const struct frame *frame, enum frame_role role)
{
    return find_pattern(&frame, 1, role) != nullptr;
}

bool stack_has_role(const struct trace *trace, uint32_t stack, enum frame_role role)
{
    return find_stack_pattern(trace, stack, role) != nullptr;
}

enum phase stack_get_phase(const struct trace *trace, uint32_t stack)
{
    const struct frame_pattern *pattern = find_stack_pattern(trace, stack, FRAME_ROLE_PHASE);
    return pattern ? pattern->phase : PHASE_COUNT;
}

bool stack_is_outside_loop(const struct trace *trace, uint32_t stack)
{
    return !stack_has_role(trace, stack, FRAME_ROLE_LOOP_ITERATION) &&
           stack_has_role(trace, stack, FRAME_ROLE_PROCESS_ENTRY);
}

/* Whether the innermost frame that is neither a system library nor a wrapper is the runtime's. */
static bool is_lock_taken_by_runtime(const struct trace *trace, uint32_t stack)
{
    g_autoptr(GPtrArray) frames = stack_get_frames(trace, stack);
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        if (frame->category != FRAME_SYSTEM && !frame_has_role(frame, FRAME_ROLE_LOCK_WRAPPER))
            return frame->category == FRAME_LOOP && frame_has_role(frame, FRAME_ROLE_RUNTIME_CODE);
    }
    return false;
}

bool stack_awaits_background_threads(const struct trace *trace, uint32_t stack)
{
    return stack_has_role(trace, stack, FRAME_ROLE_BACKGROUND_WAIT) ||
           (is_lock_taken_by_runtime(trace, stack) &&
            !stack_has_role(trace, stack, FRAME_ROLE_USER_WAIT));
}
