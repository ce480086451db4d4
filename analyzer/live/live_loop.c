/*
 * The analyzer reports a stall when it ends, and pool saturation when the recording ends. To show
 * them sooner, each snapshot runs a provisional analysis: copies of the detectors process the
 * entries that would follow if the recording ended now. So a live view and a trace always agree.
 */
#include "live_loop.h"

#include "analyzer/pipeline/loop_analysis.h"
#include "analyzer/timeline/builder.h"
#include "common/base/clock.h"

#include <math.h>

constexpr uint64_t finalize_delay_ns = 500 * MS;           /* for the delayed callbacks to run */
constexpr uint64_t stalled_finalize_delay_ns = 2 * SECOND; /* if another stall delays them */
constexpr uint64_t long_running_ns = 1 * SECOND;
constexpr double utilisation_decay_ns = 5 * SECOND;

struct live_loop {
    struct timeline_builder *builder;
    struct loop_analysis analysis;
    struct marker_list gaps; /* required by the activity; never read */
    GArray *open_stalls;     /* struct live_stall, not yet finalized */
    bool may_have_changed;   /* since the last snapshot */

    /* Totals of the snapshots so far */
    struct loop_times reported_times;
    struct event_counts reported_counts;
    uint64_t long_running_at_ns[FINDING_KIND_COUNT];
    double recent_busy_ns;
    double recent_observed_ns;
};

/* The analysis of the loop as if its recording ended now. */
struct provisional_analysis {
    struct loop_context context;
    struct snapshot *snapshot;
    struct activity activity;
    struct marker_list *gaps;
    uint64_t off_cpu_ns;
    struct stall_detector *stall_detector; /* NULL unless a stall may be in progress */
    struct saturation_detector *saturation_detector;
};

static struct finding *add_stall(const struct loop_context *context,
                                 const struct diagnosis *diagnosis, struct time_range range)
{
    struct live_stall stall = {finding_new(diagnosis), range};
    finding_add_stall(stall.finding, diagnosis);
    g_array_append_val(context->data, stall);
    return stall.finding;
}

struct live_loop *live_loop_new(const struct trace *trace, uint32_t index, uint64_t threshold_ns,
                                struct callback_table *callbacks)
{
    struct live_loop *loop = g_new0(struct live_loop, 1);
    loop->builder = timeline_builder_new(trace, trace_get_loop(trace, index));
    loop->open_stalls = live_stalls_new();
    marker_list_init(&loop->gaps, 1);
    loop_analysis_init(&loop->analysis,
                       (struct loop_context){trace, trace_get_loop(trace, index), index,
                                             threshold_ns, add_stall, loop->open_stalls},
                       callbacks, &loop->gaps);
    return loop;
}

void live_loop_process_events(struct live_loop *loop, const struct event *events, size_t count)
{
    const struct timeline_entry *entries;
    size_t entry_count = timeline_builder_process_events(loop->builder, events, count, &entries);
    loop_analysis_process_entries(&loop->analysis, entries, entry_count);
    loop->may_have_changed = true;
}

/* Returns the increment, which is 0 if an earlier provisional total was too high. */
static uint64_t advance_counter(uint64_t *reported, uint64_t total)
{
    uint64_t increment = MAX(total, *reported) - *reported;
    *reported += increment;
    return increment;
}

/*
 * `provisional` continues the loop's activity, but has only its own phase passes. It may be NULL.
 */
static void report_times(struct live_loop *loop, const struct activity *provisional,
                         struct snapshot *snapshot)
{
    const struct activity *recorded = &loop->analysis.activity;
    const struct activity *last = provisional ?: recorded;
    struct loop_snapshot loop_snapshot = {loop->analysis.context.loop, .has_ended = !provisional};
    struct loop_times *times = &loop_snapshot.times;
    times->observed_ns =
        advance_counter(&loop->reported_times.observed_ns, last->busy_ns + last->polling_ns);
    times->busy_ns = advance_counter(&loop->reported_times.busy_ns, last->busy_ns);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        times->phase_ns[phase] =
            advance_counter(&loop->reported_times.phase_ns[phase],
                            recorded->phases[phase].total_ns +
                                (provisional ? provisional->phases[phase].total_ns : 0));
    double decay = exp(-(double)times->observed_ns / utilisation_decay_ns);
    loop->recent_busy_ns = loop->recent_busy_ns * decay + (double)times->busy_ns;
    loop->recent_observed_ns = loop->recent_observed_ns * decay + (double)times->observed_ns;
    loop_snapshot.recent_utilisation =
        MIN(loop->recent_busy_ns / MAX(loop->recent_observed_ns, 1), 1);
    g_array_append_val(snapshot->loops, loop_snapshot);
}

static void report_counts(struct live_loop *loop, struct snapshot *snapshot)
{
    struct event_counts counts = timeline_builder_get_counts(loop->builder);
    snapshot->event_count +=
        advance_counter(&loop->reported_counts.event_count, counts.event_count);
    snapshot->lost_event_count +=
        advance_counter(&loop->reported_counts.lost_event_count, counts.lost_event_count);
}

static void report_stall(struct live_loop *loop, struct live_stall stall, bool is_finalized,
                         struct snapshot *snapshot)
{
    uint64_t *long_running_at_ns = &loop->long_running_at_ns[stall.finding->worst.kind];
    stall.was_reported =
        stall.range.start_ns < *long_running_at_ns && *long_running_at_ns <= stall.range.end_ns;
    finding_sort_delayed_callbacks(stall.finding);
    live_stalls_add(is_finalized ? snapshot->finalized : snapshot->open, stall);
    if (!is_finalized && !stall.was_reported && stall.finding->is_ongoing &&
        time_range_get_length(stall.range) >= long_running_ns) {
        *long_running_at_ns = stall.range.end_ns;
        live_stalls_add(snapshot->long_running, stall);
    }
}

static void finalize_stalls(struct live_loop *loop, uint64_t until_ns, struct snapshot *snapshot)
{
    for (guint i = 0; i < loop->open_stalls->len;) {
        struct live_stall stall = *live_stalls_get(loop->open_stalls, i);
        bool is_finalized = stall.range.end_ns <= until_ns;
        report_stall(loop, stall, is_finalized, snapshot);
        if (is_finalized)
            g_array_remove_index(loop->open_stalls, i);
        else
            i++;
    }
}

static void preview_activity(const struct timeline_entry *entry, void *data)
{
    struct provisional_analysis *provisional = data;
    activity_process_entries(&provisional->activity, entry, 1, 0, provisional->gaps);
    if (entry->kind == TIMELINE_SAMPLE)
        provisional->off_cpu_ns = entry->sample.end_ns - entry->sample.start_ns;
}

static void preview_findings(const struct timeline_entry *entry, void *data)
{
    const struct provisional_analysis *provisional = data;
    if (entry->kind == TIMELINE_WAITING)
        provisional->snapshot
            ->waiting[trace_loop_get_site(provisional->context.loop, entry->call.site)->queue]++;
    if (entry->kind == TIMELINE_JOB)
        saturation_detector_process_job(provisional->saturation_detector, &entry->job);
    if (entry->kind == TIMELINE_SAMPLE)
        saturation_detector_process_sample(provisional->saturation_detector, &entry->sample);
    if (provisional->stall_detector)
        stall_detector_process_entries(provisional->stall_detector, entry, 1);
}

/* Pool saturation is found only by the provisional analysis, so it is finalized here. */
static void report_provisional_stalls(struct live_loop *loop, const GArray *provisional_stalls,
                                      uint64_t until_ns, struct snapshot *snapshot)
{
    uint64_t pool_until_ns = until_ns;
    for (guint i = 0; i < provisional_stalls->len; i++) {
        struct live_stall stall = *live_stalls_get(provisional_stalls, i);
        bool is_pool = stall.finding->worst.kind == FINDING_POOL_SATURATION;
        bool is_finalized = is_pool && !stall.finding->is_ongoing && stall.range.end_ns <= until_ns;
        if (is_pool && !is_finalized)
            pool_until_ns = MIN(pool_until_ns, stall.range.start_ns);
        report_stall(loop, stall, is_finalized, snapshot);
    }
    saturation_detector_evict_until(loop->analysis.saturation_detector, pool_until_ns);
}

static void find_provisional_stalls(struct live_loop *loop,
                                    struct provisional_analysis *provisional, bool may_be_stalled)
{
    struct snapshot *snapshot = provisional->snapshot;
    g_autoptr(GArray) provisional_stalls = provisional->context.data = live_stalls_new();
    provisional->saturation_detector =
        saturation_detector_copy(loop->analysis.saturation_detector, &provisional->context);
    if (may_be_stalled)
        provisional->stall_detector =
            stall_detector_copy(loop->analysis.stall_detector, &provisional->context);
    timeline_builder_preview_end(loop->builder, snapshot->time_ns, true, preview_findings,
                                 provisional);
    loop->may_have_changed = saturation_detector_has_open_work(provisional->saturation_detector);
    if (may_be_stalled)
        stall_detector_finish(provisional->stall_detector);
    saturation_detector_finish(provisional->saturation_detector);
    report_provisional_stalls(loop, provisional_stalls, snapshot->time_ns - finalize_delay_ns,
                              snapshot);
}

static void fill_snapshot(struct live_loop *loop, struct snapshot *snapshot)
{
    const struct activity *recorded = &loop->analysis.activity;
    struct provisional_analysis provisional = {loop->analysis.context, snapshot, *recorded,
                                               &loop->gaps};
    memset(provisional.activity.phases, 0, sizeof provisional.activity.phases);
    timeline_builder_preview_end(loop->builder, snapshot->time_ns, false, preview_activity,
                                 &provisional);
    report_times(loop, &provisional.activity, snapshot);
    activity_clear(&provisional.activity);

    bool may_be_stalled = MAX(provisional.activity.busy_ns - recorded->busy_ns,
                              provisional.off_cpu_ns) >= provisional.context.threshold_ns;
    uint64_t until_ns =
        snapshot->time_ns - (may_be_stalled ? stalled_finalize_delay_ns : finalize_delay_ns);
    stall_detector_evict_until(loop->analysis.stall_detector, until_ns);
    finalize_stalls(loop, until_ns, snapshot);
    if (loop->may_have_changed || may_be_stalled)
        find_provisional_stalls(loop, &provisional, may_be_stalled);
}

static void process_pending_entry(const struct timeline_entry *entry, void *analysis)
{
    loop_analysis_process_entries(analysis, entry, 1);
}

static void finish_loop(struct live_loop *loop, struct snapshot *snapshot)
{
    timeline_builder_foreach_pending(loop->builder, process_pending_entry, &loop->analysis);
    loop_analysis_finish(&loop->analysis);
    report_times(loop, nullptr, snapshot);
    finalize_stalls(loop, UINT64_MAX, snapshot);
    activity_clear(&loop->analysis.activity);
    marker_list_clear(&loop->gaps);
    timeline_builder_free(loop->builder);
    g_array_unref(loop->open_stalls);
    g_free(loop);
}

bool live_loop_fill_snapshot(struct live_loop *loop, struct snapshot *snapshot)
{
    bool is_running = !timeline_builder_has_ended(loop->builder);
    report_counts(loop, snapshot);
    (is_running ? fill_snapshot : finish_loop)(loop, snapshot);
    return is_running;
}
