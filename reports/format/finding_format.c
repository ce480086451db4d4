#include "finding_format.h"

#include "analyzer/model/finding_stack.h"
#include "analyzer/model/loop_profile.h"

enum {
    MIN_THROTTLED_PERCENT = 50, /* of the runnable time; above it, the quota is the cause */
};

/* A loop profile may replace the advice. */
static const struct {
    const char *name;
    const char *advice;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_BLOCKING_CPU] =
        {"blocking-cpu",
         "bound this work, move it to the thread pool, or split it across immediates."},
    [FINDING_BLOCKING_SYSCALL] =
        {"blocking-syscall",
         "use the asynchronous form of this call, or make it on the thread pool."},
    [FINDING_LOCK_WAIT] =
        {"lock-wait",
         "hold that lock only briefly, or have its holder hand the result to the loop."},
    [FINDING_QUEUE_FLOOD] = {"queue-flood",
                             "continue with an immediate, which lets the loop poll in between."},
    [FINDING_PHASE_OVERLOAD] = {"phase-overload",
                                "spread these calls over time, or make each one cheaper."},
    [FINDING_POOL_SATURATION] =
        {"pool-saturation", "limit how many slow jobs run at once, or enlarge the thread pool."},
    [FINDING_CPU_STARVED] =
        {"cpu-starved", "give the process a free CPU or a higher priority; no code is at fault."},
    [FINDING_TIMEOUT_OVERTOOK_REPLY] =
        {"timeout-overtook-reply",
         "fix the stall, and have the timeout give up from an immediate, after one more poll."},
    [FINDING_GC] =
        {"gc", "keep fewer objects alive, or allocate less; the interrupted code is not at fault."},
};

static bool is_quota_throttled(struct time_breakdown breakdown)
{
    return breakdown.throttled_ns > breakdown.runnable_ns * MIN_THROTTLED_PERCENT / 100;
}

const char *get_finding_kind_name(enum finding_kind kind)
{
    return kinds[kind].name;
}

const char *get_finding_cause_name(const struct finding *finding)
{
    if (finding->worst.cause_frame)
        return frame_get_label(finding->worst.cause_frame);
    if (finding->worst.kind == FINDING_GC)
        return "garbage collection";
    return finding->worst.kind == FINDING_CPU_STARVED ? "no CPU" : "(unknown)";
}

const char *get_finding_advice(const struct finding *finding)
{
    if (finding->worst.kind == FINDING_CPU_STARVED && is_quota_throttled(finding->breakdown))
        return "raise the cgroup's CPU quota, or let it burst; no code is at fault.";
    const struct loop_profile *profile = find_loop_profile(finding->loop->kind);
    const struct off_cpu_reason *reason = finding->worst.reason;
    if (profile->advice[finding->worst.kind])
        return profile->advice[finding->worst.kind];
    if (reason && off_cpu_reason_is_timed_sleep(reason))
        return "set a timer instead of sleeping, or make this call on the thread pool.";
    if (reason && off_cpu_reason_is_child_wait(reason) && profile->child_process_advice)
        return profile->child_process_advice;
    return kinds[finding->worst.kind].advice;
}

const char *get_finding_frame_text(const struct trace *trace, const struct finding *finding,
                                   const struct frame *frame)
{
    switch (finding_get_stack_gap(trace, finding, frame)) {
    case STACK_GAP_TAIL_CALL:
        return "(by a tail call, as its last act)";
    case STACK_GAP_TRUNCATED:
        return "(the stack is cut short before this frame)";
    default:
        return frame->text;
    }
}

char *format_finding_duration(const struct finding *finding)
{
    g_autofree char *repetitions = format_repetitions(finding->count);
    return g_strdup_printf("%s%s, %s%s", finding->count > 1 ? "up to " : "",
                           format_duration(finding->worst.length_ns).text, repetitions,
                           finding->is_ongoing ? ", still going at the end" : "");
}

char *format_thread_state(const struct diagnosis *stall)
{
    const struct off_cpu_reason *reason = stall->reason;
    if (stall->kind == FINDING_GC)
        return g_strdup_printf("%s was collecting garbage", stall->gc_name);
    if (stall->kind == FINDING_QUEUE_FLOOD)
        return g_strdup("ticks and microtasks kept refilling their queue");
    if (stall->kind == FINDING_PHASE_OVERLOAD)
        return g_strdup("many short calls in one iteration");
    if (stall->kind == FINDING_BLOCKING_CPU || !reason)
        return g_strdup(stall->kind == FINDING_BLOCKING_CPU ? "on CPU" : "asleep");
    bool is_bare_lock = stall->kind == FINDING_LOCK_WAIT && !reason->wait_target;
    GString *text = g_string_new(is_bare_lock ? "asleep on a lock" : "asleep");
    if (reason->syscall)
        g_string_append_printf(text, " in %s", reason->syscall);
    if (reason->wait_target)
        g_string_append_printf(text, " %s %s", off_cpu_reason_is_child_wait(reason) ? "for" : "on",
                               reason->wait_target);
    return g_string_free(text, false);
}

static char *format_mechanism(const struct finding *finding)
{
    const struct diagnosis *worst = &finding->worst;
    if (worst->call_count && worst->kind == FINDING_QUEUE_FLOOD)
        return g_strdup_printf("%s ticks and microtasks in a row",
                               format_count(worst->call_count).text);
    if (worst->call_count && worst->kind == FINDING_PHASE_OVERLOAD)
        return g_strdup_printf("%s short calls in one iteration",
                               format_count(worst->call_count).text);
    switch (worst->kind) {
    case FINDING_POOL_SATURATION:
        return g_strdup("jobs queued behind a full thread pool");
    case FINDING_CPU_STARVED:
        return g_strdup(is_quota_throttled(finding->breakdown)
                            ? "runnable, but throttled by its cgroup's CPU quota"
                            : "runnable, but other threads had the CPU");
    case FINDING_TIMEOUT_OVERTOOK_REPLY:
        return g_strdup("a timeout closed a socket whose reply had come in time");
    default:
        return format_thread_state(worst);
    }
}

char *format_finding_summary(const struct finding *finding)
{
    const struct diagnosis *worst = &finding->worst;
    g_autofree char *mechanism = format_mechanism(finding);
    if (!finding_kind_is_block(worst->kind) || worst->phase == PHASE_COUNT)
        return g_steal_pointer(&mechanism);
    return g_strdup_printf("%s, %s phase", mechanism, get_phase_name(worst->phase));
}

char *format_delayed_callback(const struct delayed_callback *delayed)
{
    const struct delay *delay = &delayed->delay;
    g_autofree char *repetitions = format_repetitions(delay->count);
    const char *qualifier = delay->is_bound ? "at most " : delay->count > 1 ? "up to " : "";
    g_autofree char *name = format_callback(delayed->callback);
    return g_strdup_printf("%s%s%s (%s%s)", name, delay->count > 1 ? " " : "",
                           delay->count > 1 ? repetitions : "", qualifier,
                           format_duration(delay->worst_ns).text);
}
