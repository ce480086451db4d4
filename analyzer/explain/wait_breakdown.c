#include "wait_breakdown.h"

#include "analyzer/model/stacks.h"
#include "analyzer/stalls/diagnose.h"
#include "analyzer/timeline/reader.h"
#include "common/base/compare.h"

struct breakdown_context {
    const struct trace *trace;
    const struct trace_loop *loop;
    const struct call *late_call;
    struct wait_breakdown *breakdown;
    GHashTable *blockers;              /* by callback frame */
    struct stack_profile call_profile; /* the samples in the wait that belong to the next call */
};

static void process_sample(struct breakdown_context *context, struct thread_sample sample)
{
    struct wait_breakdown *breakdown = context->breakdown;
    uint64_t *const totals[OFF_CPU_STATE_COUNT] = {[OFF_CPU_RUNNABLE] = &breakdown->runnable_ns,
                                                   [OFF_CPU_THROTTLED] = &breakdown->throttled_ns,
                                                   [OFF_CPU_STOPPED] = &breakdown->stopped_ns};
    sample.end_ns =
        MIN(sample.reason ? sample.end_ns : sample.start_ns, context->late_call->started_ns);
    sample.start_ns = MAX(sample.start_ns, context->late_call->enqueued_ns);
    if (sample.end_ns < sample.start_ns)
        return;
    if (sample.reason && totals[sample.reason->state])
        *totals[sample.reason->state] += sample.end_ns - sample.start_ns;
    if (sample.is_in_call)
        stack_profile_add(&context->call_profile, &sample);
}

/* Uses the samples of `call` itself: the worst stall of its finding may be on another line. */
static struct diagnosis diagnose_call(const struct breakdown_context *context,
                                      const struct call *call)
{
    const struct site *site = trace_loop_get_site(context->loop, call->site);
    struct callback callback = {trace_get_frame(context->trace, site->callback), site->queue};
    uint64_t overlap_ns = call_get_wait_within(context->late_call, call_get_run_range(call));
    struct busy_interval interval = {.length_ns = overlap_ns,
                                     .profile = &context->call_profile,
                                     .callback = &callback,
                                     .phase = call->phase,
                                     .call_count = 1,
                                     .longest_call_ns = overlap_ns};
    struct diagnosis diagnoses[MAX_CAUSES] = {};
    if (!stack_profile_is_empty(&context->call_profile))
        diagnose_interval(context->trace, context->loop, &interval, 1, diagnoses);
    diagnoses[0].callback = nullptr;
    return diagnoses[0];
}

static struct blocker *get_blocker(const struct breakdown_context *context, const struct call *call)
{
    void *key = GUINT_TO_POINTER(trace_loop_get_site(context->loop, call->site)->callback);
    struct blocker *blocker = g_hash_table_lookup(context->blockers, key);
    if (!blocker) {
        blocker = g_new0(struct blocker, 1);
        g_hash_table_insert(context->blockers, key, blocker);
    }
    return blocker;
}

static void process_call(struct breakdown_context *context, const struct call *call)
{
    const uint64_t *off_cpu_ns = context->call_profile.off_cpu_ns;
    uint64_t overlap_ns = call_get_wait_within(context->late_call, call_get_run_range(call));
    overlap_ns -= MIN(overlap_ns, off_cpu_ns[OFF_CPU_RUNNABLE] + off_cpu_ns[OFF_CPU_THROTTLED] +
                                      off_cpu_ns[OFF_CPU_STOPPED]);
    if (overlap_ns) {
        struct blocker *blocker = get_blocker(context, call);
        blocker->call_count++;
        blocker->total_ns += overlap_ns;
        if (overlap_ns > blocker->longest_ns) {
            blocker->longest = *call;
            blocker->longest_ns = overlap_ns;
            blocker->diagnosis = diagnose_call(context, call);
        }
    }
    if (!stack_profile_is_empty(&context->call_profile))
        stack_profile_clear(&context->call_profile);
}

static int compare_by_duration(const void *a, const void *b)
{
    return compare_descending(((const struct blocker *)a)->total_ns,
                              ((const struct blocker *)b)->total_ns);
}

static void compute_totals(const struct breakdown_context *context)
{
    struct wait_breakdown *breakdown = context->breakdown;
    g_autoptr(GList) blockers =
        g_list_sort(g_hash_table_get_values(context->blockers), compare_by_duration);
    uint64_t known_ns = breakdown->runnable_ns + breakdown->throttled_ns + breakdown->stopped_ns;
    for (const GList *link = blockers; link; link = link->next) {
        const struct blocker *blocker = link->data;
        known_ns += blocker->total_ns;
        if (breakdown->blocker_count < MAX_BLOCKERS)
            breakdown->blockers[breakdown->blocker_count++] = *blocker;
        else
            breakdown->other_calls_ns += blocker->total_ns;
    }
    uint64_t wait_ns = call_get_wait_ns(context->late_call);
    breakdown->remainder_ns = wait_ns - MIN(wait_ns, known_ns);
}

bool wait_breakdown_compute(const struct trace *trace, const struct call_match *match,
                            struct wait_breakdown *breakdown, GError **error)
{
    g_autoptr(GHashTable) blockers = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    struct breakdown_context context = {trace, trace_get_loop(trace, match->loop), &match->call,
                                        breakdown, blockers};
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, context.loop);
    const struct timeline_entry *entries;
    ssize_t count = 0;
    *breakdown = (struct wait_breakdown){};
    for (bool is_done = false;
         !is_done && (count = timeline_reader_read(reader, &entries, error)) > 0;) {
        for (const struct timeline_entry *entry = entries; entry < entries + count; entry++) {
            if (entry->kind == TIMELINE_SAMPLE)
                process_sample(&context, entry->sample);
            if (entry->kind == TIMELINE_GAP) /* the interrupted call has no entry */
                stack_profile_clear(&context.call_profile);
            if (entry->kind == TIMELINE_CALL)
                process_call(&context, &entry->call);
            is_done |= entry->kind == TIMELINE_CALL && entry->call.number >= match->call.number;
        }
    }
    stack_profile_clear(&context.call_profile);
    compute_totals(&context);
    return count >= 0;
}
