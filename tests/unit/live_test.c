/* The live analysis and the flight recorder, on synthetic traces. */
#include "analyzer/live/live_analyzer.h"
#include "analyzer/pipeline/analysis.h"
#include "tests/support/trace_builder.h"
#include "tracer/live/live_reader.h"

SUITE(live);

enum {
    SITE_COUNT = 3,
    WATERMARK_INTERVAL_MS = 250,
};

/* Writes a loop of timers with occasional long calls. with_watermarks makes it a live stream. */
static void write_random_loop(const char *path, unsigned seed, bool with_watermarks)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct trace_builder builder = trace_builder_open(path, "random");
    double due_ms[SITE_COUNT];
    double now_ms = 0;
    for (int i = 0; i < SITE_COUNT; i++)
        trace_builder_add_timer(&builder, FORMAT("timer%d", i),
                                due_ms[i] = g_rand_int_range(random, 1, 99));
    for (double watermark_ms = WATERMARK_INTERVAL_MS; now_ms < 20000;) {
        uint32_t site = 0;
        for (uint32_t i = 1; i < SITE_COUNT; i++)
            site = due_ms[i] < due_ms[site] ? i : site;
        if (due_ms[site] > now_ms || g_rand_boolean(random))
            trace_builder_add_event(&builder, now_ms, EVENT_SLEEP, 0);
        now_ms = MAX(now_ms, due_ms[site]);
        trace_builder_add_call(&builder, now_ms, 0, site, PHASE_TIMERS);
        trace_builder_add_event(&builder, due_ms[site] = now_ms + g_rand_int_range(random, 5, 99),
                                EVENT_DUE, site);
        int length_ms = g_rand_int_range(random, 0, 30) ? 1 : g_rand_int_range(random, 5, 200);
        uint32_t stack =
            trace_builder_add_stack(&builder, FORMAT("work:%d timer%u:2", length_ms, site));
        for (; length_ms > 0; length_ms--) {
            trace_builder_add_samples(&builder, now_ms++, 1, stack);
            if (with_watermarks && now_ms > watermark_ms) {
                loop_writer_flush(builder.loop);
                trace_writer_add_watermark(builder.writer,
                                           TRACE_START_NS + (uint64_t)now_ms * MS - MS);
                watermark_ms = now_ms + WATERMARK_INTERVAL_MS;
            }
        }
        trace_builder_add_event(&builder, now_ms, EVENT_END, 0);
    }
    trace_builder_add_event(&builder, now_ms, EVENT_CLOSE, 0);
    trace_builder_close(&builder);
}

static void read_live_stream(const char *path, struct flight_recorder *recorder,
                             snapshot_handler handle, void *data)
{
    FILE *stream = fopen(path, "r");
    cr_assert_not_null(stream);
    struct live_analyzer *live = live_analyzer_new(20 * MS, handle, data);
    struct live_reader *reader =
        live_reader_new(stream, recorder, live_analyzer_get_handlers(live));
    while (live_reader_read(reader))
        ;
    live_reader_free(reader);
    live_analyzer_free(live);
    flight_recorder_free(recorder);
    fclose(stream);
}

static struct analysis *analyze_file(const char *path)
{
    struct trace *trace = defer_free(trace_open(path, nullptr), (GDestroyNotify)trace_unref);
    cr_assert(trace && !trace->is_truncated);
    return defer_free(analyse_trace(trace, &(struct analysis_options){20 * MS}, nullptr),
                      (GDestroyNotify)analysis_free);
}

struct sums {
    uint64_t stalls;
    uint64_t stalled_ns;
    uint64_t wait_caused_ns;
    uint64_t calls;
    uint64_t wait_ns;
    uint64_t seen_ongoing;
    struct loop_times times;
};

static void add_snapshot(const struct snapshot *snapshot, void *data)
{
    struct sums *sums = data;
    sums->stalls += snapshot_count_new_stalls(snapshot, FINDING_KIND_COUNT);
    sums->calls += snapshot->queues[QUEUE_TIMERS].run.count;
    sums->wait_ns += snapshot->queues[QUEUE_TIMERS].wait.total_ns;
    sums->seen_ongoing += snapshot_find_ongoing_stall(snapshot) != nullptr;
    loop_times_add(&sums->times, &snapshot_get_loop(snapshot, 0)->times);
    for (guint i = 0; i < snapshot->finalized->len; i++) {
        sums->stalled_ns += live_stalls_get(snapshot->finalized, i)->finding->total_ns;
        sums->wait_caused_ns += live_stalls_get(snapshot->finalized, i)->finding->wait_caused_ns;
    }
}

Test(live, snapshots_sum_to_the_offline_analysis)
{
    for (unsigned seed = 1; seed <= 10; seed++) {
        struct sums sums = {};
        write_random_loop("stream", seed, true);
        write_random_loop("file", seed, false);
        read_live_stream("stream", flight_recorder_new(SECOND, 1 << 20), add_snapshot, &sums);
        const struct analysis *whole = analyze_file("file");
        const struct activity *activity = &analysis_get_loop(whole, 0)->activity;
        uint64_t wait_caused_ns = 0;
        for (guint i = 0; i < whole->findings->len; i++)
            wait_caused_ns += ((const struct finding *)whole->findings->pdata[i])->wait_caused_ns;
        cr_assert(sums.stalls > 10 && sums.seen_ongoing > 0 && wait_caused_ns > 0);
        cr_assert_eq(sums.stalls, whole->stall_markers.markers->len, "seed %u", seed);
        cr_assert_eq(sums.stalled_ns, whole->stalls.total_ns, "seed %u", seed);
        cr_assert_eq(sums.wait_caused_ns, wait_caused_ns, "seed %u", seed);
        cr_assert_eq(sums.calls, whole->call_count);
        cr_assert_eq(sums.wait_ns, whole->queues[QUEUE_TIMERS].wait.total_ns);
        cr_assert_eq(sums.times.busy_ns, activity->busy_ns);
        cr_assert_eq(sums.times.observed_ns, activity->busy_ns + activity->polling_ns);
        cr_assert_eq(sums.times.phase_ns[PHASE_TIMERS], activity->phases[PHASE_TIMERS].total_ns);
    }
}

struct comparison {
    struct flight_recorder *recorder;
    const struct analysis *whole;
    uint64_t max_length_ns;
};

static bool has_stall(const struct analysis *analysis, const struct timeline_marker *stall,
                      struct time_range within)
{
    for (guint i = 0; i < analysis->stall_markers.markers->len; i++) {
        const struct timeline_marker *marker = marker_list_get(&analysis->stall_markers, i);
        struct time_range visible = time_range_intersect(marker->range, within);
        if (visible.start_ns == stall->range.start_ns && visible.end_ns == stall->range.end_ns)
            return marker->range.start_ns < within.start_ns ||
                   g_str_equal(marker->finding->worst.cause_frame->function,
                               stall->finding->worst.cause_frame->function);
    }
    return false;
}

static void compare_flight_recording(const struct snapshot *snapshot, void *data)
{
    struct comparison *comparison = data;
    const struct analysis *whole = comparison->whole;
    if (flight_recorder_is_empty(comparison->recorder))
        return;
    FILE *file = fopen("part", "w");
    cr_assert_not_null(file);
    cr_assert_eq(flight_recorder_write(comparison->recorder, file), 0);
    fclose(file);
    const struct analysis *partial = analyze_file("part");
    struct time_range within = {partial->start_ns, partial->end_ns};
    comparison->max_length_ns = MAX(comparison->max_length_ns, time_range_get_length(within));
    cr_assert(partial->end_ns >= snapshot->time_ns && partial->lost_event_count == 0);
    cr_assert_lt(partial->trace->stacks->len, whole->trace->stacks->len / 4);
    for (guint i = 0; i < partial->stall_markers.markers->len; i++)
        cr_assert(has_stall(whole, marker_list_get(&partial->stall_markers, i), within),
                  "a stall is not in the whole trace");
    for (guint i = 0; i < whole->stall_markers.markers->len; i++) {
        const struct timeline_marker *stall = marker_list_get(&whole->stall_markers, i);
        if (stall->range.start_ns > within.start_ns && stall->range.end_ns < within.end_ns)
            cr_assert(has_stall(partial, stall, within), "a stall is missing");
    }
}

Test(live, flight_recorder_holds_exactly_the_stalls_of_its_range)
{
    static const struct {
        size_t max_bytes;
        uint64_t min_ns;
        uint64_t max_ns;
    } limits[] = {{1 << 20, 2 * SECOND, 2500 * MS}, {2000, 250 * MS, 1500 * MS}};
    for (unsigned i = 0; i < G_N_ELEMENTS(limits); i++) {
        write_random_loop("stream", i, true);
        write_random_loop("file", i, false);
        struct comparison comparison = {flight_recorder_new(2 * SECOND, limits[i].max_bytes),
                                        analyze_file("file")};
        read_live_stream("stream", comparison.recorder, compare_flight_recording, &comparison);
        expect_between(comparison.max_length_ns, limits[i].min_ns, limits[i].max_ns);
    }
}

static void append_snapshot_summary(const struct snapshot *snapshot, void *lines)
{
    const struct live_stall *ongoing = snapshot_find_ongoing_stall(snapshot);
    g_string_append_printf(lines, "%lu waiting, %lu ms, %u delayed, %lu new; ",
                           snapshot->waiting[QUEUE_TIMERS],
                           ongoing ? ongoing->finding->total_ns / MS : 0,
                           ongoing ? ongoing->finding->delayed_callbacks->len : 0,
                           snapshot_count_new_stalls(snapshot, FINDING_BLOCKING_CPU));
}

Test(live, stall_appears_in_the_first_snapshot_and_counts_after_a_second)
{
    struct trace_builder builder = trace_builder_open("stream", "hang");
    uint32_t slow = trace_builder_add_timer(&builder, "slow", 1);
    trace_builder_add_timer(&builder, "soon", 100);
    trace_builder_add_timer(&builder, "later", 700);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 1, 0, slow, PHASE_TIMERS);
    for (int ms = 501; ms <= 1501; ms += 500) {
        trace_builder_add_samples(&builder, ms, 1, 0);
        loop_writer_flush(builder.loop);
        trace_writer_add_watermark(builder.writer, TRACE_START_NS + ms * MS);
    }
    trace_builder_add_event(&builder, 1600, EVENT_RECORDING_END, 0);
    trace_builder_close(&builder);
    g_autoptr(GString) lines = g_string_new(nullptr);
    read_live_stream("stream", flight_recorder_new(SECOND, 1 << 20), append_snapshot_summary,
                     lines);
    cr_assert_str_eq(lines->str, "1 waiting, 500 ms, 1 delayed, 0 new; "
                                 "2 waiting, 1000 ms, 2 delayed, 1 new; "
                                 "2 waiting, 1500 ms, 2 delayed, 0 new; "
                                 "0 waiting, 0 ms, 0 delayed, 0 new; ");
}

static void count_loops(const struct snapshot *snapshot, void *count)
{
    *(guint *)count += snapshot->loops->len;
}

Test(live, events_after_the_end_of_a_loop_are_ignored)
{
    struct trace_builder builder = trace_builder_open("stream", "over");
    trace_builder_add_event(&builder, 1, EVENT_SLEEP, 0);
    trace_builder_add_event(&builder, 2, EVENT_CLOSE, 0);
    for (int ms = 3; ms < 6; ms++) {
        trace_builder_add_samples(&builder, ms, 1, 0);
        loop_writer_flush(builder.loop);
        trace_writer_add_watermark(builder.writer, TRACE_START_NS + ms * MS);
    }
    trace_builder_close(&builder);
    guint count = 0;
    read_live_stream("stream", flight_recorder_new(SECOND, 1 << 20), count_loops, &count);
    cr_assert_eq(count, 1);
}
