/*
 * The adjusted clock excludes the intervals in which the thread had no CPU, so they count toward no
 * stall and no wait. That is not sufficient: timers and requests accumulate during such an
 * interval, and then run as a backlog that never forms without contention. So the clock also tracks
 * the lag of the loop behind an uncontended run. A call that waited for less than the lag would not
 * have waited at all, and the uncontended loop would have polled before it.
 */
#include "adjusted_clock.h"

#include "analyzer/model/frame_patterns.h"
#include "common/base/clock.h"

enum {
    RETAINED_INTERVALS = 1 << 16,
};

struct excluded_interval {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t total_ns; /* of all intervals up to `end_ns` */
};

struct adjusted_clock {
    const struct trace *trace;
    GArray *exclusions;
    GArray *entries;
    struct excluded_interval last_exclusion;
    uint64_t processed_until_ns; /* the latest real time that has been processed */
    uint64_t slept_ns;           /* real time; 0 unless the loop is polling */
    uint64_t poll_began_ns;      /* adjusted time of the last poll */
    uint64_t woke_ns[2];         /* adjusted times of the last two wakeups, latest first */

    /* The last and first adjusted times in this backlog at which an uncontended loop was idle. */
    uint64_t drained_ns;
    uint64_t first_drained_ns;

    /* Excluded time that no longer causes lag. By phase: a recent reply says nothing of timers. */
    uint64_t recovered_ns[PHASE_COUNT + 1];
};

struct adjusted_clock *adjusted_clock_new(const struct trace *trace)
{
    struct adjusted_clock clock = {trace,
                                   g_array_new(false, false, sizeof(struct excluded_interval)),
                                   g_array_new(false, false, sizeof(struct timeline_entry))};
    return g_memdup2(&clock, sizeof clock);
}

void adjusted_clock_free(struct adjusted_clock *clock)
{
    if (!clock)
        return;
    g_array_unref(clock->exclusions);
    g_array_unref(clock->entries);
    g_free(clock);
}

uint64_t adjusted_clock_get_excluded_ns(const struct adjusted_clock *clock)
{
    return clock->last_exclusion.total_ns;
}

static uint64_t get_excluded_until(const struct adjusted_clock *clock, uint64_t time_ns)
{
    const struct excluded_interval *first =
        (const struct excluded_interval *)clock->exclusions->data;
    if (time_ns >= clock->last_exclusion.end_ns)
        return clock->last_exclusion.total_ns;
    for (guint count = clock->exclusions->len; count > 1; count -= count / 2)
        if (first[count / 2 - 1].end_ns <= time_ns)
            first += count / 2;
    return first->total_ns - (first->end_ns - MAX(first->start_ns, time_ns));
}

/* A `time_ns` of 0 means unknown, and is preserved. */
static uint64_t adjust_timestamp(const struct adjusted_clock *clock, uint64_t time_ns)
{
    return time_ns - MIN(time_ns, get_excluded_until(clock, time_ns));
}

static void exclude_interval(struct adjusted_clock *clock, const struct thread_sample *sample)
{
    uint64_t start_ns =
        MAX(sample->start_ns, MAX(clock->processed_until_ns, clock->last_exclusion.end_ns));
    if (start_ns >= sample->end_ns)
        return;
    if (clock->exclusions->len >= 2 * RETAINED_INTERVALS)
        g_array_remove_range(clock->exclusions, 0, RETAINED_INTERVALS);
    clock->last_exclusion = (struct excluded_interval){
        start_ns, sample->end_ns, clock->last_exclusion.total_ns + sample->end_ns - start_ns};
    g_array_append_val(clock->exclusions, clock->last_exclusion);
}

static void emit_entry(struct adjusted_clock *clock, struct timeline_entry entry)
{
    g_array_append_val(clock->entries, entry);
}

static bool is_cpu_unavailable(const struct adjusted_clock *clock,
                               const struct thread_sample *sample)
{
    if (!sample->reason)
        return false;
    enum off_cpu_state state = sample->reason->state;
    if (state == OFF_CPU_LOCKED)
        return stack_awaits_background_threads(clock->trace, sample->stack);
    return state == OFF_CPU_RUNNABLE || state == OFF_CPU_THROTTLED || state == OFF_CPU_STOPPED;
}

static void adjust_sample(struct adjusted_clock *clock, struct timeline_entry entry)
{
    struct thread_sample *sample = &entry.sample;
    if (is_cpu_unavailable(clock, sample)) {
        exclude_interval(clock, sample);
        return;
    }
    sample->start_ns = adjust_timestamp(clock, sample->start_ns);
    sample->end_ns = adjust_timestamp(clock, sample->end_ns);
    emit_entry(clock, entry);
}

static void recover_lag_while_idle(struct adjusted_clock *clock, uint64_t idle_ns)
{
    uint64_t excluded_ns = get_excluded_until(clock, clock->slept_ns);
    for (size_t phase = 0; phase < G_N_ELEMENTS(clock->recovered_ns); phase++)
        clock->recovered_ns[phase] = MIN(clock->recovered_ns[phase] + idle_ns, excluded_ns);
}

static void adjust_state_change(struct adjusted_clock *clock, struct timeline_entry entry)
{
    uint64_t adjusted_ns = adjust_timestamp(clock, entry.time_ns);
    if (clock->slept_ns)
        recover_lag_while_idle(clock, adjusted_ns - adjust_timestamp(clock, clock->slept_ns));
    if (entry.kind == TIMELINE_WAKE) {
        clock->poll_began_ns =
            clock->slept_ns ? adjust_timestamp(clock, clock->slept_ns) : adjusted_ns;
        clock->woke_ns[1] = clock->woke_ns[0];
        clock->woke_ns[0] = adjusted_ns;
        if (clock->drained_ns < clock->woke_ns[1]) /* the backlog has ended */
            clock->first_drained_ns = 0;
    }
    clock->slept_ns = entry.kind == TIMELINE_SLEEP ? entry.time_ns : 0;
    clock->processed_until_ns = entry.time_ns;
    entry.time_ns = adjusted_ns;
    emit_entry(clock, entry);
}

/* An interval timer is rearmed in each of its calls. */
static uint64_t get_armed_ns(const struct call *call)
{
    bool has_delay =
        call->phase == PHASE_TIMERS && call->delay_ms && call->delay_ms < call->enqueued_ns / MS;
    return MAX(call->scheduled_ns, has_delay ? call->enqueued_ns - call->delay_ms * MS : 0);
}

/* Lag from before `call` was armed also postponed its deadline, so it accounts for no wait. */
static uint64_t compute_uncontended_wait(struct adjusted_clock *clock,
                                         const struct timeline_entry *entry)
{
    const struct call *call = &entry->call;
    uint64_t wait_ns = call_get_wait_ns(call);
    uint64_t excluded_ns = get_excluded_until(clock, call->started_ns);
    uint64_t earlier_lag_ns =
        MAX(clock->recovered_ns[call->phase], get_excluded_until(clock, get_armed_ns(call)));
    uint64_t lag_ns = excluded_ns - MIN(earlier_lag_ns, excluded_ns);
    if (lag_ns <= wait_ns)
        return wait_ns - lag_ns;
    if (entry->kind == TIMELINE_CALL && call->wait_kind != WAIT_UNKNOWN) {
        clock->recovered_ns[call->phase] += lag_ns - wait_ns;
        clock->drained_ns = call->started_ns - excluded_ns;
        clock->first_drained_ns = clock->first_drained_ns ?: clock->drained_ns;
        emit_entry(clock, (struct timeline_entry){TIMELINE_SLEEP, .time_ns = clock->drained_ns});
        emit_entry(clock, (struct timeline_entry){TIMELINE_WAKE, .time_ns = clock->drained_ns});
    }
    return 0;
}

/*
 * A call that becomes ready during a poll is not delayed by code, however late the wakeup is. An
 * upper bound is limited to two iterations: in a loop that is never idle, it would otherwise reach
 * back to the creation of the socket.
 */
static uint64_t adjust_enqueue_time(const struct adjusted_clock *clock, const struct call *call)
{
    uint64_t enqueued_ns = adjust_timestamp(clock, call->enqueued_ns);
    if (call->wait_kind == WAIT_UPPER_BOUND)
        enqueued_ns = MAX(enqueued_ns, clock->woke_ns[1]);
    return enqueued_ns >= clock->poll_began_ns ? MAX(enqueued_ns, clock->woke_ns[0]) : enqueued_ns;
}

/* An uncontended loop would have run the call when first idle, not after the whole backlog. */
static uint64_t compute_wait_outside_backlog(const struct adjusted_clock *clock,
                                             uint64_t enqueued_ns, uint64_t started_ns)
{
    uint64_t before_ns = clock->first_drained_ns - MIN(enqueued_ns, clock->first_drained_ns);
    return MAX(before_ns, started_ns - MIN(MAX(enqueued_ns, clock->drained_ns), started_ns));
}

static void adjust_call(struct adjusted_clock *clock, struct timeline_entry entry)
{
    struct call *call = &entry.call;
    uint64_t wait_ns = compute_uncontended_wait(clock, &entry);
    uint64_t enqueued_ns = adjust_enqueue_time(clock, call);
    clock->processed_until_ns = call->ended_ns;
    call->scheduled_ns = adjust_timestamp(clock, call->scheduled_ns);
    call->started_ns = adjust_timestamp(clock, call->started_ns);
    call->ended_ns = adjust_timestamp(clock, call->ended_ns);
    call->enqueued_ns =
        call->started_ns -
        MIN(wait_ns, compute_wait_outside_backlog(clock, enqueued_ns, call->started_ns));
    emit_entry(clock, entry);
}

static void adjust_job(struct adjusted_clock *clock, struct timeline_entry entry)
{
    entry.job.scheduled_ns = adjust_timestamp(clock, entry.job.scheduled_ns);
    entry.job.began_ns = adjust_timestamp(clock, entry.job.began_ns);
    entry.job.ended_ns = adjust_timestamp(clock, entry.job.ended_ns);
    emit_entry(clock, entry);
}

/* Keeps the race only if the timer was late by more than the lag. */
static void adjust_timeout_race(struct adjusted_clock *clock, struct timeline_entry entry)
{
    struct timeout_race *race = &entry.timeout_race;
    uint64_t lag_ns =
        get_excluded_until(clock, race->closed_ns) -
        MIN(clock->recovered_ns[PHASE_TIMERS], get_excluded_until(clock, race->ready_ns));
    if (race->deadline_ns + lag_ns > race->closed_ns)
        return;
    race->ready_ns = adjust_timestamp(clock, race->ready_ns);
    race->deadline_ns = adjust_timestamp(clock, race->deadline_ns);
    race->closed_ns = adjust_timestamp(clock, race->closed_ns);
    emit_entry(clock, entry);
}

size_t adjusted_clock_adjust_entries(struct adjusted_clock *clock,
                                     const struct timeline_entry **entries, size_t count)
{
    g_array_set_size(clock->entries, 0);
    for (const struct timeline_entry *entry = *entries; entry < *entries + count; entry++) {
        if (entry->kind == TIMELINE_CALL || entry->kind == TIMELINE_WAITING)
            adjust_call(clock, *entry);
        else if (timeline_entry_changes_state(entry))
            adjust_state_change(clock, *entry);
        else if (entry->kind == TIMELINE_SAMPLE)
            adjust_sample(clock, *entry);
        else if (entry->kind == TIMELINE_JOB)
            adjust_job(clock, *entry);
        else if (entry->kind == TIMELINE_TIMEOUT_RACE)
            adjust_timeout_race(clock, *entry);
    }
    *entries = (const struct timeline_entry *)clock->entries->data;
    return clock->entries->len;
}
