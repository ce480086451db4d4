/*
 * Each loop iteration is divided into busy intervals. A call that reaches the threshold is an
 * interval by itself, and so is such a pause between calls. The short calls between those form a
 * call sequence, which is an interval if its total length reaches the threshold. So two slow
 * callbacks in one iteration are separate stalls.
 *
 * Samples precede their call in the timeline, so they are buffered until its length is known.
 * Likewise, delays behind the open sequence accumulate until the sequence is evaluated.
 */
#include "stall_detector.h"

#include "analyzer/model/order_rules.h"

/* The totals of one site in the open call sequence. */
struct site_totals {
    uint64_t call_sequence; /* the sequence for which these totals are valid */
    uint64_t call_count;
    uint64_t total_ns;
    uint64_t longest_ns;
    struct delay delay;
    enum phase phase;
};

struct stall_detector {
    const struct loop_context *context;
    uint64_t threshold_ns;
    struct attribution attribution;
    uint64_t iteration;
    bool is_busy;
    enum phase phase; /* of the last call */

    struct stack_profile call_profile;
    struct stack_profile pause_profile; /* since the last call; when not busy, in this poll */
    struct stack_profile sequence_profile;

    uint64_t call_sequence;
    uint64_t sequence_start_ns;
    uint64_t sequence_end_ns;
    struct site_totals *site_totals; /* by site */
    uint32_t *sequence_sites;        /* the sites in the open sequence */
    uint32_t sequence_site_count;
    uint32_t site_count;
};

struct stall_detector *stall_detector_new(const struct loop_context *context)
{
    struct stall_detector detector = {
        .context = context,
        .threshold_ns = context->threshold_ns,
        .iteration = 1,
        .call_sequence = 1,
    };
    attribution_init(&detector.attribution, context);
    return g_memdup2(&detector, sizeof detector);
}

struct stall_detector *stall_detector_copy(const struct stall_detector *detector,
                                           const struct loop_context *context)
{
    struct stall_detector *copy = g_memdup2(detector, sizeof *detector);
    copy->context = context;
    attribution_init(&copy->attribution, context);
    copy->call_profile = stack_profile_copy(&detector->call_profile);
    copy->pause_profile = stack_profile_copy(&detector->pause_profile);
    copy->sequence_profile = stack_profile_copy(&detector->sequence_profile);
    copy->site_totals =
        g_memdup2(detector->site_totals, detector->site_count * sizeof *detector->site_totals);
    copy->sequence_sites = g_memdup2(detector->sequence_sites,
                                     detector->site_count * sizeof *detector->sequence_sites);
    return copy;
}

void stall_detector_evict_until(struct stall_detector *detector, uint64_t until_ns)
{
    attribution_evict_until(&detector->attribution, until_ns);
}

struct stall_totals stall_detector_finish(struct stall_detector *detector)
{
    struct stall_totals totals = detector->attribution.totals;
    attribution_clear(&detector->attribution);
    stack_profile_clear(&detector->call_profile);
    stack_profile_clear(&detector->pause_profile);
    stack_profile_clear(&detector->sequence_profile);
    g_free(detector->site_totals);
    g_free(detector->sequence_sites);
    g_free(detector);
    return totals;
}

static inline struct site_totals *get_site_totals(struct stall_detector *detector, uint32_t site)
{
    struct site_totals *totals = &detector->site_totals[site];
    if (totals->call_sequence != detector->call_sequence) {
        *totals = (struct site_totals){.call_sequence = detector->call_sequence};
        detector->sequence_sites[detector->sequence_site_count++] = site;
    }
    return totals;
}

static void divide_wait(struct stall_detector *detector, const struct call *call)
{
    if (detector->is_busy)
        delay_merge(&get_site_totals(detector, call->site)->delay,
                    compute_delay_within(call, detector->sequence_start_ns, call->started_ns));
    attribution_divide_wait(&detector->attribution, call);
}

static void set_interval_site(const struct loop_context *context, uint32_t site,
                              struct busy_interval *interval)
{
    interval->callback = context->callbacks[site];
    interval->scheduler =
        trace_get_frame(context->trace, trace_loop_get_site(context->loop, site)->scheduler);
}

/* The sequence is attributed to the site with the largest total run time. */
static struct busy_interval describe_call_sequence(const struct stall_detector *detector)
{
    struct busy_interval interval = {detector->sequence_end_ns - detector->sequence_start_ns,
                                     &detector->sequence_profile, .phase = detector->phase};
    uint64_t max_total_ns = 0;
    for (uint32_t i = 0; i < detector->sequence_site_count; i++) {
        uint32_t site = detector->sequence_sites[i];
        const struct site_totals *totals = &detector->site_totals[site];
        enum queue queue = detector->context->callbacks[site]->queue;
        if (queue_drains_after_each_call(queue)) {
            interval.tick_count += totals->call_count;
            interval.ticks_ns += totals->total_ns;
        }
        interval.call_count += totals->call_count;
        interval.calls_ns += totals->total_ns;
        interval.longest_call_ns = MAX(interval.longest_call_ns, totals->longest_ns);
        if (totals->total_ns > max_total_ns) {
            max_total_ns = totals->total_ns;
            interval.phase = totals->phase;
            set_interval_site(detector->context, site, &interval);
        }
    }
    return interval;
}

static void evaluate_call_sequence(struct stall_detector *detector, bool is_ongoing)
{
    struct busy_interval interval = describe_call_sequence(detector);
    interval.is_ongoing = is_ongoing;
    int span_count = attribution_add_interval(&detector->attribution, &interval,
                                              detector->sequence_start_ns, detector->iteration);
    for (uint32_t i = 0; i < detector->sequence_site_count; i++)
        attribution_add_delay_to_newest(&detector->attribution, span_count,
                                        detector->sequence_sites[i],
                                        detector->site_totals[detector->sequence_sites[i]].delay);
}

/* Ends the open sequence at `sequence_end_ns`, and starts another at `next_ns`. */
static inline void restart_call_sequence(struct stall_detector *detector, uint64_t next_ns,
                                         bool is_ongoing)
{
    if (G_UNLIKELY(detector->sequence_end_ns - detector->sequence_start_ns >=
                   detector->threshold_ns))
        evaluate_call_sequence(detector, is_ongoing);
    if (G_UNLIKELY(!stack_profile_is_empty(&detector->sequence_profile)))
        stack_profile_clear(&detector->sequence_profile);
    detector->call_sequence++;
    detector->sequence_site_count = 0;
    detector->sequence_start_ns = detector->sequence_end_ns = next_ns;
}

/* Ends the open sequence, and evaluates `interval`, which follows it, separately. */
static void evaluate_single_interval(struct stall_detector *detector, struct busy_interval interval,
                                     struct stack_profile *profile)
{
    uint64_t start_ns = detector->sequence_end_ns;
    restart_call_sequence(detector, start_ns + interval.length_ns, false);
    interval.profile = profile;
    interval.phase = detector->phase;
    attribution_add_interval(&detector->attribution, &interval, start_ns, detector->iteration);
    stack_profile_clear(profile);
}

static inline void extend_call_sequence(struct stall_detector *detector, uint64_t time_ns,
                                        struct stack_profile *profile)
{
    detector->sequence_end_ns = time_ns;
    if (G_UNLIKELY(!stack_profile_is_empty(profile)))
        stack_profile_move(&detector->sequence_profile, profile);
}

/* Accounts for the time up to `time_ns`, in which no traced callback ran. */
static inline void process_pause(struct stall_detector *detector, uint64_t time_ns, bool is_ongoing)
{
    uint64_t length_ns = time_ns - detector->sequence_end_ns;
    if (G_LIKELY(length_ns < detector->threshold_ns))
        extend_call_sequence(detector, time_ns, &detector->pause_profile);
    else
        evaluate_single_interval(detector,
                                 (struct busy_interval){length_ns, .is_ongoing = is_ongoing},
                                 &detector->pause_profile);
}

static inline void process_call(struct stall_detector *detector, const struct call *call)
{
    uint64_t run_ns = call->ended_ns - call->started_ns;
    process_pause(detector, call->started_ns, false);
    detector->phase = call->phase;
    if (G_UNLIKELY(call_get_wait_ns(call) >= MIN_DELAY_NS))
        divide_wait(detector, call);
    if (G_UNLIKELY(run_ns >= detector->threshold_ns)) {
        struct busy_interval interval = {run_ns, .call_count = 1, run_ns,
                                         .is_ongoing = call->is_unfinished};
        set_interval_site(detector->context, call->site, &interval);
        evaluate_single_interval(detector, interval, &detector->call_profile);
        return;
    }
    struct site_totals *totals = get_site_totals(detector, call->site);
    totals->total_ns += run_ns;
    totals->longest_ns = MAX(totals->longest_ns, run_ns);
    totals->phase = call->phase;
    totals->call_count++;
    extend_call_sequence(detector, call->ended_ns, &detector->call_profile);
}

/* A loop that is runnable in its poll but has no CPU is also stalled. */
static void process_sample(struct stall_detector *detector, const struct thread_sample *sample)
{
    if (detector->is_busy) {
        stack_profile_add(sample->is_in_call ? &detector->call_profile : &detector->pause_profile,
                          sample);
        return;
    }
    struct stack_profile profile = {};
    stack_profile_add(&profile, sample);
    struct busy_interval interval = {sample->end_ns - sample->start_ns, &profile,
                                     .phase = PHASE_POLL, .is_ongoing = sample->is_ongoing};
    attribution_add_interval(&detector->attribution, &interval, sample->start_ns,
                             detector->iteration);
    stack_profile_clear(&profile);
}

static inline void change_state(struct stall_detector *detector, const struct timeline_entry *entry)
{
    if (detector->is_busy) {
        if (G_UNLIKELY(entry->kind == TIMELINE_GAP)) /* the interrupted call has no entry */
            stack_profile_move(&detector->pause_profile, &detector->call_profile);
        process_pause(detector, entry->time_ns, entry->kind == TIMELINE_RECORDING_END);
        restart_call_sequence(detector, entry->time_ns, entry->kind == TIMELINE_RECORDING_END);
        detector->iteration++;
    }
    detector->sequence_start_ns = detector->sequence_end_ns = entry->time_ns;
    detector->is_busy = entry->kind == TIMELINE_WAKE;
    detector->phase = PHASE_POLL;
}

static void add_new_sites(struct stall_detector *detector)
{
    uint32_t count = detector->context->loop->sites->len;
    if (count == detector->site_count)
        return;
    detector->site_totals = g_renew(struct site_totals, detector->site_totals, count);
    detector->sequence_sites = g_renew(uint32_t, detector->sequence_sites, count);
    while (detector->site_count < count)
        detector->site_totals[detector->site_count++].call_sequence = 0;
}

void stall_detector_process_entries(struct stall_detector *detector,
                                    const struct timeline_entry *entries, size_t count)
{
    add_new_sites(detector);
    for (const struct timeline_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->kind == TIMELINE_CALL)
            process_call(detector, &entry->call);
        else if (timeline_entry_changes_state(entry))
            change_state(detector, entry);
        else if (entry->kind == TIMELINE_SAMPLE)
            process_sample(detector, &entry->sample);
        else if (entry->kind == TIMELINE_WAITING)
            divide_wait(detector, &entry->call);
        else if (entry->kind == TIMELINE_TIMEOUT_RACE)
            attribution_report_timeout_race(&detector->attribution, &entry->timeout_race,
                                            describe_call_sequence(detector).callback);
    }
}
