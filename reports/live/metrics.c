/* Each label's values come from a fixed list, so the number of series is constant. */
#include "metrics.h"

#include "common/base/clock.h"
#include "prometheus.h"
#include "reports/format/finding_format.h"

/* Sums of time are doubles, because months of nanoseconds from many loops overflow 64 bits. */
struct metrics {
    GMutex lock;
    struct prometheus_histogram waits[QUEUE_COUNT];
    struct prometheus_histogram runs[QUEUE_COUNT];
    uint64_t stalls[FINDING_KIND_COUNT];
    double stalled_ns[FINDING_KIND_COUNT];
    double phase_ns[PHASE_COUNT];
    double busy_ns;
    double observed_ns;
    uint64_t events;
    uint64_t lost;
    uint64_t traces[TRACE_WRITE_RESULT_COUNT];

    /* Gauges, from the last snapshot */
    uint64_t loops;
    double utilisation;
    uint64_t ongoing_ns;
};

struct metrics *metrics_new(void)
{
    struct metrics *metrics = g_new0(struct metrics, 1);
    g_mutex_init(&metrics->lock);
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    g_mutex_clear(&metrics->lock);
    g_free(metrics);
}

static void add_loop(struct metrics *metrics, const struct loop_snapshot *loop)
{
    metrics->busy_ns += (double)loop->times.busy_ns;
    metrics->observed_ns += (double)loop->times.observed_ns;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        metrics->phase_ns[phase] += (double)loop->times.phase_ns[phase];
}

static void set_gauges(struct metrics *metrics, const struct snapshot *snapshot)
{
    const struct live_stall *ongoing = snapshot_find_ongoing_stall(snapshot);
    metrics->ongoing_ns = ongoing ? ongoing->finding->total_ns : 0;
    metrics->loops = 0;
    metrics->utilisation = 0;
    for (guint i = 0; i < snapshot->loops->len; i++) {
        const struct loop_snapshot *loop = snapshot_get_loop(snapshot, i);
        metrics->loops += !loop->has_ended;
        if (!loop->has_ended)
            metrics->utilisation = MAX(metrics->utilisation, loop->recent_utilisation);
    }
}

void metrics_add(struct metrics *metrics, const struct snapshot *snapshot)
{
    g_mutex_lock(&metrics->lock);
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        prometheus_histogram_add(&metrics->waits[queue], &snapshot->queues[queue].wait);
        prometheus_histogram_add(&metrics->runs[queue], &snapshot->queues[queue].run);
    }
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        metrics->stalls[kind] += snapshot_count_new_stalls(snapshot, kind);
    for (guint i = 0; i < snapshot->finalized->len; i++) {
        const struct finding *finding = live_stalls_get(snapshot->finalized, i)->finding;
        metrics->stalled_ns[finding->worst.kind] += (double)finding->total_ns;
    }
    for (guint i = 0; i < snapshot->loops->len; i++)
        add_loop(metrics, snapshot_get_loop(snapshot, i));
    metrics->events += snapshot->event_count;
    metrics->lost += snapshot->lost_event_count;
    if (!snapshot->is_last)
        set_gauges(metrics, snapshot);
    g_mutex_unlock(&metrics->lock);
}

void metrics_count_trace(struct metrics *metrics, enum trace_write_result result)
{
    g_mutex_lock(&metrics->lock);
    metrics->traces[result]++;
    g_mutex_unlock(&metrics->lock);
}

static double convert_to_seconds(double ns)
{
    return ns / SECOND;
}

static void write_calls(struct prometheus_writer *writer, const struct metrics *metrics)
{
    prometheus_begin_metric(writer, "wait_seconds", "histogram",
                            "How long callbacks waited, from ready to started.");
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        prometheus_write_histogram(writer, get_queue_name(queue), &metrics->waits[queue]);
    prometheus_begin_metric(writer, "run_seconds", "histogram", "How long callbacks ran.");
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        prometheus_write_histogram(writer, get_queue_name(queue), &metrics->runs[queue]);
}

static void write_stalls(struct prometheus_writer *writer, const struct metrics *metrics)
{
    prometheus_begin_metric(writer, "stalls_total", "counter",
                            "Stalls that have ended, or have lasted a second.");
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        prometheus_write_labelled_sample(writer, "kind", get_finding_kind_name(kind),
                                         (double)metrics->stalls[kind]);
    prometheus_begin_metric(writer, "stalled_seconds_total", "counter",
                            "The length of the stalls that have ended.");
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        prometheus_write_labelled_sample(writer, "kind", get_finding_kind_name(kind),
                                         convert_to_seconds(metrics->stalled_ns[kind]));
    prometheus_begin_metric(writer, "ongoing_stall_seconds", "gauge",
                            "How long the longest stall under way has lasted.");
    prometheus_write_sample(writer, convert_to_seconds((double)metrics->ongoing_ns));
}

static void write_loops(struct prometheus_writer *writer, const struct metrics *metrics)
{
    prometheus_begin_metric(writer, "loops", "gauge", "Event loops that are being watched.");
    prometheus_write_sample(writer, (double)metrics->loops);
    prometheus_begin_metric(
        writer, "utilisation_ratio", "gauge",
        "The share of the last seconds in which the busiest loop was not polling.");
    prometheus_write_sample(writer, metrics->utilisation);
    prometheus_begin_metric(writer, "observed_seconds_total", "counter",
                            "Time for which loops were watched, summed.");
    prometheus_write_sample(writer, convert_to_seconds(metrics->observed_ns));
    prometheus_begin_metric(writer, "busy_seconds_total", "counter",
                            "The part of that in which they were not polling.");
    prometheus_write_sample(writer, convert_to_seconds(metrics->busy_ns));
    prometheus_begin_metric(writer, "phase_seconds_total", "counter",
                            "The part of that in each phase's callbacks.");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        prometheus_write_labelled_sample(writer, "phase", get_phase_name(phase),
                                         convert_to_seconds(metrics->phase_ns[phase]));
}

static void write_recorder_metrics(struct prometheus_writer *writer, const struct metrics *metrics)
{
    prometheus_begin_metric(writer, "events_total", "counter", "Events that were analysed.");
    prometheus_write_sample(writer, (double)metrics->events);
    prometheus_begin_metric(writer, "lost_events_total", "counter",
                            "Events that were dropped before that.");
    prometheus_write_sample(writer, (double)metrics->lost);
    prometheus_begin_metric(writer, "traces_total", "counter",
                            "Traces that the flight recorder tried to write.");
    prometheus_write_labelled_sample(writer, "outcome", "written",
                                     (double)metrics->traces[TRACE_WRITTEN]);
    prometheus_write_labelled_sample(writer, "outcome", "failed",
                                     (double)metrics->traces[TRACE_FAILED]);
}

char *metrics_format(struct metrics *metrics)
{
    struct prometheus_writer writer = {g_string_new(nullptr)};
    g_mutex_lock(&metrics->lock);
    write_calls(&writer, metrics);
    write_stalls(&writer, metrics);
    write_loops(&writer, metrics);
    write_recorder_metrics(&writer, metrics);
    g_mutex_unlock(&metrics->lock);
    return g_string_free(writer.text, false);
}
