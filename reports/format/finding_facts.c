#include "finding_facts.h"

#include "analyzer/model/finding_stack.h"
#include "analyzer/model/frame_patterns.h"
#include "analyzer/model/stacks.h"
#include "format.h"
#include "frame_format.h"

enum {
    MIN_FUNCTION_PERCENT = 10, /* of the stall; a function with less time is not listed */
};

static void add_fact(GStrvBuilder *facts, const char *label, char *text)
{
    g_autofree char *owned = text;
    g_strv_builder_add_many(facts, label, owned, nullptr);
}

static const struct frame *find_main_scheduler(const struct callback *callback)
{
    const GArray *schedulers = callback_get_schedulers(callback);
    return schedulers ? g_array_index(schedulers, struct call_origin, 0).frame : nullptr;
}

static void add_callback_fact(GStrvBuilder *facts, const struct diagnosis *stall)
{
    if (!stall->callback_frame || frame_is_synthetic(stall->callback_frame))
        return;
    const struct callback *callback =
        stall->callback && stall->callback->frame == stall->callback_frame ? stall->callback
                                                                           : nullptr;
    const struct frame *scheduler = callback ? find_main_scheduler(callback) : nullptr;
    g_autofree char *name = callback ? format_callback_name(callback->frame) : nullptr;
    GString *text = g_string_new(name ?: frame_get_label(stall->callback_frame));
    if (callback && callback->queue == QUEUE_MAIN) {
        g_string_append(text, ", the main script");
    } else if (scheduler) {
        g_autofree char *origin = format_frame(scheduler);
        g_string_append_printf(text, ", scheduled by %s", origin);
    }
    add_fact(facts, stall->kind == FINDING_TIMEOUT_OVERTOOK_REPLY ? "Timeout" : "Callback",
             g_string_free(text, false));
}

static void add_callee_facts(GStrvBuilder *facts, const struct trace *trace,
                             const struct finding *finding)
{
    const struct frame *callee = finding_get_callee(trace, finding);
    const struct frame *innermost_package_frame = finding_get_package_frame(trace, finding);
    if (callee && callee->category == FRAME_PACKAGE)
        add_fact(facts, "Calling", format_frame(callee));
    else if (callee)
        add_fact(facts, "Calling",
                 g_strconcat(frame_get_label(callee),
                             stack_has_role(trace, finding->worst.stack, FRAME_ROLE_CHILD_WAIT)
                                 ? ", which waits for a child process"
                                 : nullptr,
                             nullptr));
    if (innermost_package_frame && innermost_package_frame != callee)
        add_fact(facts, "Down to", format_frame(innermost_package_frame));
}

static void add_time_breakdown_fact(GStrvBuilder *facts, const struct finding *finding)
{
    const struct time_breakdown *breakdown = &finding->breakdown;
    if (breakdown->cpu_ns + breakdown->asleep_ns + breakdown->runnable_ns == 0)
        return;
    add_fact(facts, "Time",
             g_strdup_printf("%s on CPU, %s asleep, %s runnable%s",
                             format_duration(breakdown->cpu_ns).text,
                             format_duration(breakdown->asleep_ns).text,
                             format_duration(breakdown->runnable_ns).text,
                             finding->count > 1 ? ", in all" : ""));
}

/* Lists all the main functions of a pool stall, and all but the cause of any other stall. */
static void add_function_time_facts(GStrvBuilder *facts, const struct diagnosis *stall)
{
    bool is_pool = stall->kind == FINDING_POOL_SATURATION;
    for (const struct function_time *entry = stall->function_times;
         entry < stall->function_times + MAX_FUNCTION_TIMES; entry++) {
        if (!entry->frame || entry->duration_ns < stall->length_ns * MIN_FUNCTION_PERCENT / 100 ||
            (!is_pool && frames_share_function(entry->frame, stall->cause_frame)))
            continue;
        g_autofree char *location = format_frame(entry->frame);
        add_fact(facts, is_pool ? "Held by" : "Also in",
                 g_strdup_printf("%s, %s%s", location, format_duration(entry->duration_ns).text,
                                 is_pool ? " of the workers' time" : ""));
    }
}

static void add_short_calls_fact(GStrvBuilder *facts, const struct diagnosis *stall)
{
    static const char *const starved_phases[PHASE_COUNT + 1] = {[PHASE_TIMERS] = "poll and check",
                                                                [PHASE_POLL] = "check and timers",
                                                                [PHASE_CHECK] = "timers and poll",
                                                                [PHASE_COUNT] = "the next poll"};
    add_fact(facts, "Calls",
             g_strdup_printf("none slow alone (the longest took %s%s); %s got no turn",
                             stall->call_count ? "" : "under ",
                             format_duration(stall->longest_call_ns).text,
                             starved_phases[stall->phase] ? starved_phases[stall->phase]
                                                          : "timers, poll and check"));
}

static void add_timeout_race_facts(GStrvBuilder *facts, const struct analysis *analysis,
                                   const struct diagnosis *stall)
{
    const struct timeout_race *race = &stall->timeout_race;
    add_fact(facts, "Reply",
             g_strdup_printf("ready at %s, deadline at %s, closed unread at %s",
                             format_timestamp(analysis->start_ns, race->ready_ns).text,
                             format_timestamp(analysis->start_ns, race->deadline_ns).text,
                             format_timestamp(analysis->start_ns, race->closed_ns).text));
    if (stall->blocking_callback)
        add_fact(
            facts, "Held up",
            g_strdup_printf("poll, by callback %s", frame_get_label(stall->blocking_callback)));
}

GStrv format_finding_facts(const struct analysis *analysis, const struct finding *finding)
{
    const struct diagnosis *worst = &finding->worst;
    g_autoptr(GStrvBuilder) facts = g_strv_builder_new();
    if (worst->kind != FINDING_QUEUE_FLOOD) /* a flood's cause frame only enqueues */
        add_callee_facts(facts, analysis->trace, finding);
    add_callback_fact(facts, worst);
    if (worst->reason && worst->reason->waker)
        add_fact(facts, "Woken by",
                 g_strdup_printf("thread %s (%u)", worst->reason->waker, worst->reason->waker_tid));
    if (finding_kind_is_multi_call(worst->kind))
        add_short_calls_fact(facts, worst);
    if (worst->kind == FINDING_TIMEOUT_OVERTOOK_REPLY)
        add_timeout_race_facts(facts, analysis, worst);
    if (worst->kind == FINDING_GC)
        add_fact(facts, "Share",
                 g_strdup_printf("%.1f%% of the recording",
                                 100 * (double)finding->total_ns /
                                     (double)(analysis->end_ns - analysis->start_ns)));
    add_time_breakdown_fact(facts, finding);
    add_function_time_facts(facts, worst);
    return g_strv_builder_end(facts);
}
