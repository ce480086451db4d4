#include "diagnose_code.h"

#include "analyzer/model/frame_patterns.h"
#include "analyzer/model/percent.h"
#include "analyzer/model/stacks.h"
#include "line_times.h"

enum {
    MIN_SINGLE_CALL_PERCENT = 50, /* of a stall, for its longest call to be the cause */
    FLOOD_TICK_PERCENT = 50,      /* of the run time; with more in ticks, a stall is a flood */

    /* An invocation hash also changes when the GC moves an object, but only a few times a call. */
    MIN_SAMPLED_CALLS = 5,
    MAX_SAMPLES_PER_CALL = 8,
};

static enum finding_kind classify_blocking(const struct stack_profile *profile,
                                           struct time_breakdown breakdown)
{
    if (breakdown.cpu_ns >= breakdown.asleep_ns)
        return FINDING_BLOCKING_CPU;
    return profile->off_cpu_ns[OFF_CPU_LOCKED] > profile->off_cpu_ns[OFF_CPU_ASLEEP]
               ? FINDING_LOCK_WAIT
               : FINDING_BLOCKING_SYSCALL;
}

static enum phase infer_phase(const struct diagnosis_context *context, uint32_t stack)
{
    const struct busy_interval *interval = context->interval;
    enum phase_source source = context->loop_profile->phase_source;
    bool is_user_call = interval->callback && interval->callback->frame->category == FRAME_USER;
    if (!is_user_call && stack_has_role(context->trace, stack, FRAME_ROLE_MODULE_LOADER))
        return PHASE_MAIN;
    if (interval->callback && (source == PHASE_SOURCE_CALLS || source == PHASE_SOURCE_EVENTS))
        return interval->phase;
    if (source != PHASE_SOURCE_NONE && stack_is_outside_loop(context->trace, stack))
        return PHASE_MAIN;
    enum phase phase = stack_get_phase(context->trace, stack);
    return phase == PHASE_COUNT && source == PHASE_SOURCE_EVENTS ? interval->phase : phase;
}

/* The recorded call may be synthetic, belong to a library, or have ended without an event. */
static void identify_callback(const struct diagnosis_context *context, struct diagnosis *diagnosis)
{
    const struct callback *callback = context->interval->callback;
    if (callback && context->loop_profile->phase_source == PHASE_SOURCE_STACK && diagnosis->stack &&
        diagnosis->phase != context->interval->phase)
        callback = nullptr;
    diagnosis->callback = callback;
    if (callback && callback->frame->category == FRAME_USER) {
        diagnosis->callback_frame = callback->frame;
        return;
    }
    diagnosis->callback_frame = stack_find_callback(context->trace, diagnosis->stack);
    if (callback && !diagnosis->callback_frame &&
        !(diagnosis->cause_frame && frame_is_synthetic(callback->frame)))
        diagnosis->callback_frame = callback->frame;
}

/* Many recorded calls. The cause of a flood is the line that schedules them, if it is known. */
static void diagnose_multi_call_stall(const struct busy_interval *interval,
                                      struct diagnosis *diagnosis)
{
    bool is_flood = interval->ticks_ns > scale_by_percent(interval->calls_ns, FLOOD_TICK_PERCENT);
    diagnosis->kind = is_flood ? FINDING_QUEUE_FLOOD : FINDING_PHASE_OVERLOAD;
    if (!frame_is_synthetic(interval->scheduler))
        diagnosis->cause_frame =
            is_flood && interval->scheduler->category == FRAME_USER ? interval->scheduler : nullptr;
    diagnosis->call_count = is_flood ? interval->tick_count : interval->call_count;
    diagnosis->reason = nullptr;
}

static bool shows_many_calls(const struct stack_profile *profile)
{
    const struct sampled_calls *sampled = &profile->sampled;
    return sampled->call_count >= MIN_SAMPLED_CALLS &&
           sampled->call_count * MAX_SAMPLES_PER_CALL >= profile->sample_count &&
           sampled->max_call_samples * 100 < sampled->sample_count * MIN_SINGLE_CALL_PERCENT;
}

static void diagnose_sampled_multi_call_stall(const struct diagnosis_context *context,
                                              struct diagnosis *diagnosis)
{
    const struct stack_profile *profile = context->interval->profile;
    diagnosis->kind = stack_has_role(context->trace, diagnosis->stack, FRAME_ROLE_MICROTASK_DRAIN)
                          ? FINDING_QUEUE_FLOOD
                          : FINDING_PHASE_OVERLOAD;
    diagnosis->call_count = 0;
    diagnosis->longest_call_ns = diagnosis->breakdown.cpu_ns / profile->sample_count *
                                 (profile->sampled.max_call_samples + 1);
}

void diagnose_code(const struct diagnosis_context *context, struct diagnosis *diagnosis)
{
    const struct busy_interval *interval = context->interval;
    diagnosis->kind = classify_blocking(interval->profile, diagnosis->breakdown);
    line_times_find_cause(context->trace, context->line_times, diagnosis);
    diagnosis->phase = infer_phase(context, diagnosis->stack);
    identify_callback(context, diagnosis);
    diagnosis->call_count = interval->call_count;
    diagnosis->longest_call_ns = interval->longest_call_ns;
    bool is_multi_call =
        interval->callback &&
        interval->longest_call_ns < scale_by_percent(interval->length_ns, MIN_SINGLE_CALL_PERCENT);
    if (diagnosis->kind == FINDING_BLOCKING_CPU && shows_many_calls(interval->profile) &&
        (!is_multi_call || interval->profile->sampled.call_count > interval->call_count))
        diagnose_sampled_multi_call_stall(context, diagnosis);
    else if (is_multi_call)
        diagnose_multi_call_stall(interval, diagnosis);
    if (!diagnosis->cause_frame)
        diagnosis->cause_frame = diagnosis->callback_frame;
}
