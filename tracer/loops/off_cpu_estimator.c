/*
 * A thread reads its counters at the first event after every 1 to 2 ms. So a long off-CPU interval
 * lies between a reading and the preceding event: in one call, between two calls, or in one poll.
 * Its duration is known, but not its start. Runnable time is placed last, after any sleep.
 */
#include "off_cpu_estimator.h"

#include "common/base/clock.h"
#include "tracer/os/proc.h"

constexpr uint64_t MIN_ESTIMATED_INTERVAL_NS = 50 * US;
constexpr uint64_t READING_INTERVAL_NS = 2 * MS;
constexpr uint64_t MIN_UNRECORDED_CALLBACK_NS = 20 * MS;

struct sched_stats_delta {
    uint64_t cpu_ns;
    uint64_t runnable_ns;
    uint64_t asleep_ns;
    uint64_t background_runnable_ns; /* up to this much of asleep_ns waited for runnable threads */
};

static uint64_t compute_increase(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

/* If the thread never slept, all off-CPU time is runnable, including throttling and steal time. */
static struct sched_stats_delta compute_delta(const struct sched_stats_reading *first,
                                              const struct sched_stats_reading *second)
{
    const struct sched_stats *before = &first->stats;
    const struct sched_stats *after = &second->stats;
    uint64_t cpu_ns = compute_increase(before->cpu_ns, after->cpu_ns);
    uint64_t off_cpu_ns =
        compute_increase(cpu_ns, compute_increase(first->time_ns, second->time_ns));
    uint64_t delayed_ns = compute_increase(before->runnable_ns, after->runnable_ns) +
                          compute_increase(before->transport_ns, after->transport_ns);
    uint64_t runnable_ns =
        after->sleep_count == before->sleep_count ? off_cpu_ns : MIN(off_cpu_ns, delayed_ns);
    return (struct sched_stats_delta){
        cpu_ns, runnable_ns, off_cpu_ns - runnable_ns,
        compute_increase(before->background_runnable_ns, after->background_runnable_ns)};
}

/* An interpreter's stack may have no frame of the loop, so a synthetic root frame is added. */
static uint32_t intern_stack(const struct off_cpu_estimator *estimator)
{
    uint32_t frames[MAX_INTERPRETED_FRAMES + 1];
    if (!estimator->depth)
        return 0;
    memcpy(frames, estimator->stack, estimator->depth * sizeof *frames);
    frames[estimator->depth] = frame_table_intern_named(
        estimator->process->frames, &(struct frame){"(event loop)", .category = FRAME_LOOP});
    return frame_table_intern_stack(estimator->process->frames, frames, estimator->depth + 1);
}

/* The interval starts 1 ns late, so that it sorts after the preceding event. */
static void add_off_cpu_interval(const struct off_cpu_estimator *estimator,
                                 enum off_cpu_state state, uint64_t end_ns, uint64_t duration_ns)
{
    if (duration_ns < MIN_ESTIMATED_INTERVAL_NS)
        return;
    uint32_t reason = reason_table_get_plain(estimator->process->reasons, state);
    uint32_t stack = state == OFF_CPU_ASLEEP ? intern_stack(estimator) : 0;
    stream_add_kernel_event(estimator->stream,
                            (struct event){end_ns - duration_ns + 1, .reason = reason,
                                           .stack = stack, .kind = EVENT_OFF_CPU});
    stream_add_kernel_event(estimator->stream, (struct event){end_ns, .kind = EVENT_ON_CPU});
}

/* Returns the runnable time that does not fit between `start_ns` and `end_ns`. */
static uint64_t fill_busy_time(const struct off_cpu_estimator *estimator, uint64_t start_ns,
                               uint64_t end_ns, struct sched_stats_delta delta)
{
    uint64_t available_ns = compute_increase(delta.cpu_ns, compute_increase(start_ns, end_ns));
    uint64_t runnable_ns = MIN(delta.runnable_ns, available_ns);
    uint64_t asleep_ns = MIN(delta.asleep_ns, available_ns - runnable_ns);
    uint64_t background_ns = MIN(delta.background_runnable_ns, asleep_ns);
    add_off_cpu_interval(estimator, OFF_CPU_ASLEEP, end_ns - runnable_ns - background_ns,
                         asleep_ns - background_ns);
    add_off_cpu_interval(estimator, OFF_CPU_RUNNABLE, end_ns, runnable_ns + background_ns);
    return delta.runnable_ns - runnable_ns;
}

static void add_off_cpu_intervals(const struct off_cpu_estimator *estimator,
                                  const struct sched_stats_reading *reading,
                                  struct loop_activity activity)
{
    const struct sched_stats_reading *last = &estimator->last_reading;
    struct sched_stats_delta delta = compute_delta(last, reading);
    uint64_t start_ns = MAX(activity.last_event_ns, last->time_ns);
    uint64_t wake_ns =
        activity.was_polling ? MAX(activity.wake_ns ?: reading->time_ns, start_ns) : start_ns;
    delta.cpu_ns =
        compute_increase(MIN(start_ns - last->time_ns, READING_INTERVAL_NS), delta.cpu_ns);
    uint64_t wake_latency_ns = fill_busy_time(estimator, wake_ns, reading->time_ns, delta);
    add_off_cpu_interval(estimator, OFF_CPU_RUNNABLE, wake_ns,
                         MIN(wake_latency_ns, wake_ns - start_ns));
}

void off_cpu_estimator_process_reading(struct off_cpu_estimator *estimator,
                                       struct sched_stats_reading reading,
                                       struct loop_activity activity)
{
    if (estimator->last_reading.time_ns)
        add_off_cpu_intervals(estimator, &reading, activity);
    if (estimator->depth)
        stream_add_kernel_event(
            estimator->stream,
            (struct event){reading.time_ns, .stack = intern_stack(estimator), EVENT_SAMPLE});
    estimator->last_reading = reading;
    estimator->depth = 0;
}

/* Reads `stat` before `schedstat`, so that uncounted runnable time is not taken for a sleep. */
bool off_cpu_estimator_poll_thread(struct off_cpu_estimator *estimator, pid_t tid)
{
    pid_t pid = estimator->process->pid;
    struct sched_stats_reading reading = {clock_now_ns()};
    g_autofree char *stat_entry = g_strdup_printf("task/%d/stat", tid);
    g_autofree char *schedstat_entry = g_strdup_printf("task/%d/schedstat", tid);
    g_autofree char *stat = proc_read(pid, stat_entry, nullptr);
    g_autofree char *schedstat = proc_read(pid, schedstat_entry, nullptr);
    const char *state = stat ? strrchr(stat, ')') : nullptr;
    if (!state || g_str_has_prefix(state, ") Z"))
        return false;
    if (schedstat &&
        sscanf(schedstat, "%llu %llu", &reading.stats.cpu_ns, &reading.stats.runnable_ns) == 2) {
        estimator->last_proc_reading = reading;
        if (g_str_has_prefix(state, ") S") || g_str_has_prefix(state, ") D"))
            estimator->last_asleep_proc_reading = reading;
    }
    return true;
}

/* An agent may emit no event before an I/O callback returns, so only CPU time reveals a hang. */
static void detect_unrecorded_callback(struct off_cpu_estimator *estimator,
                                       struct loop_activity *activity,
                                       const struct sched_stats_reading *reading)
{
    struct sched_stats_delta delta = compute_delta(&estimator->last_reading, reading);
    if (delta.cpu_ns < MIN_UNRECORDED_CALLBACK_NS)
        return;
    activity->wake_ns = compute_increase(delta.cpu_ns + delta.runnable_ns, reading->time_ns);
    stream_add_kernel_event(estimator->stream,
                            (struct event){activity->wake_ns, .kind = EVENT_WAKE});
}

static void process_proc_reading(struct off_cpu_estimator *estimator,
                                 struct loop_activity *activity, struct sched_stats_reading reading,
                                 bool has_slept)
{
    if (reading.time_ns <= MAX(activity->last_event_ns, estimator->last_reading.time_ns))
        return;
    reading.stats.background_runnable_ns = estimator->last_reading.stats.background_runnable_ns;
    reading.stats.transport_ns = estimator->last_reading.stats.transport_ns;
    reading.stats.sleep_count =
        estimator->last_reading.stats.sleep_count + (has_slept || activity->was_polling);
    if (activity->was_polling)
        detect_unrecorded_callback(estimator, activity, &reading);
    off_cpu_estimator_process_reading(estimator, reading, *activity);
    *activity =
        (struct loop_activity){reading.time_ns, activity->was_polling && !activity->wake_ns};
}

uint64_t off_cpu_estimator_finish(struct off_cpu_estimator *estimator,
                                  struct loop_activity activity)
{
    process_proc_reading(estimator, &activity, estimator->last_asleep_proc_reading, true);
    process_proc_reading(estimator, &activity, estimator->last_proc_reading, false);
    return MAX(activity.last_event_ns, estimator->last_reading.time_ns);
}
