/* The data of the HTML page and the exports, on synthetic traces. */
#include "analyzer/selection/queue_depths.h"
#include "analyzer/selection/replay.h"
#include "analyzer/selection/selection.h"
#include "reports/html/verdict_format.h"
#include "tests/support/trace_builder.h"

SUITE(page);

static const struct analysis *close_and_analyze(struct trace_builder *builder, double end_ms)
{
    trace_builder_add_event(builder, end_ms, EVENT_CLOSE, 0);
    trace_builder_close(builder);
    struct trace *trace = defer_free(trace_open("t", nullptr), (GDestroyNotify)trace_unref);
    return defer_free(analyse_trace(trace, &(struct analysis_options){20 * MS}, nullptr),
                      (GDestroyNotify)analysis_free);
}

static struct time_range create_range(uint64_t start_ms, uint64_t end_ms)
{
    return (struct time_range){TRACE_START_NS + start_ms * MS, TRACE_START_NS + end_ms * MS};
}

static const struct loop_selection *select_timeline(const struct analysis *analysis,
                                                    struct time_range window, uint64_t max_spans)
{
    struct selection_limits limits = {
        .max_loops = 4, .max_findings = 4, .max_markers = 10, max_spans};
    return timeline_selection_get_loop(
        defer_free(timeline_selection_new(analysis, window, limits, nullptr),
                   (GDestroyNotify)timeline_selection_free),
        0);
}

static guint count_calls_within(const struct loop_selection *loop, struct time_range range)
{
    guint count = 0;
    for (guint i = 0; i < loop->calls->len; i++) {
        uint64_t started_ns = g_array_index(loop->calls, struct call, i).started_ns;
        count += started_ns >= range.start_ns && started_ns < range.end_ns;
    }
    return count;
}

static void add_periodic_calls(struct trace_builder *builder, uint32_t site, int from_ms, int to_ms)
{
    for (int ms = from_ms; ms < to_ms; ms++) {
        trace_builder_add_event(builder, ms, EVENT_DUE, site);
        trace_builder_add_call(builder, ms + 0.25, ms + 0.35, site, PHASE_TIMERS);
        trace_builder_add_event(builder, ms + 0.35, EVENT_SLEEP, 0);
    }
}

/*
 * One call per millisecond for 4 s, with a stall at 2 s. pending_count timers wait from then until
 * 3 s.
 */
static const struct analysis *analyze_long_trace(int pending_count)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t periodic = trace_builder_add_timer(&builder, "periodic", 0);
    uint32_t slow = trace_builder_add_site(&builder, "slow", QUEUE_IO);
    for (int i = 0; i < pending_count; i++)
        trace_builder_add_timer(&builder, "sleeper", 2050);
    add_periodic_calls(&builder, periodic, 0, 2000);
    trace_builder_add_call(&builder, 2000, 2100, slow, PHASE_POLL);
    add_periodic_calls(&builder, periodic, 2100, 3000);
    for (int i = 0; i < pending_count; i++)
        trace_builder_add_call(&builder, 3000, 3000, slow + 1 + i, PHASE_TIMERS);
    add_periodic_calls(&builder, periodic, 3000, 4000);
    return close_and_analyze(&builder, 4000);
}

static bool has_pending_overflow(const struct loop_selection *loop)
{
    return g_array_index(loop->details, struct detail_range, loop->details->len - 1)
        .omits_pending_calls;
}

Test(page, long_trace_keeps_calls_near_its_stall_and_pending_calls)
{
    const struct loop_selection *loop =
        select_timeline(analyze_long_trace(30), TIME_RANGE_ALL, 400);
    cr_assert(!loop->is_complete && !has_pending_overflow(loop));
    cr_assert_eq(loop->call_count, 3931);
    cr_assert_eq(count_calls_within(loop, create_range(1950, 2150)), 101);
    cr_assert_eq(count_calls_within(loop, create_range(500, 1500)), 0);
    cr_assert_eq(count_calls_within(loop, create_range(2900, 4000)), 30);
    expect_between(loop->calls->len + loop->iterations->len, 400, 440);
}

Test(page, too_many_pending_calls_are_flagged)
{
    const struct loop_selection *loop =
        select_timeline(analyze_long_trace(1000), TIME_RANGE_ALL, 400);
    cr_assert(has_pending_overflow(loop));
    cr_assert_leq(loop->calls->len + loop->iterations->len, 2 * 400 + 2);
}

Test(page, window_within_the_limit_is_complete)
{
    const struct loop_selection *loop =
        select_timeline(analyze_long_trace(0), create_range(500, 600), 400);
    cr_assert(loop->is_complete);
    cr_assert_eq(count_calls_within(loop, create_range(500, 600)), 100);
    cr_assert_leq(loop->calls->len, 101);
}

Test(page, load_includes_every_omitted_call)
{
    const struct analysis *analysis = analyze_long_trace(30);
    const struct load *load = &select_timeline(analysis, TIME_RANGE_ALL, 400)->load;
    struct load_bucket sum = {};
    for (size_t i = 0; i < load->bucket_count; i++) {
        for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
            sum.total_ns[gauge] += load->buckets[i].total_ns[gauge];
        sum.lag_ns = MAX(sum.lag_ns, load->buckets[i].lag_ns);
    }
    const struct call_times *timers = &analysis->queues[QUEUE_TIMERS];
    cr_assert_eq(sum.total_ns[GAUGE_RUNNING + PHASE_TIMERS], timers->run.total_ns);
    cr_assert_eq(sum.total_ns[GAUGE_WAITING + QUEUE_TIMERS], timers->wait.total_ns);
    uint64_t stalled_iteration_ns = 100350 * US;
    cr_assert_eq(sum.total_ns[GAUGE_BUSY],
                 analysis_get_loop(analysis, 0)->activity.busy_ns - stalled_iteration_ns);
    cr_assert_eq(sum.lag_ns, 350 * US);
}

Test(page, verdict_names_the_cause_and_counts_delayed_calls)
{
    struct verdict verdict = format_page_verdict(analyze_long_trace(30));
    cr_assert_str_eq(defer_free(verdict.subject, g_free), "slow");
    cr_assert_str_eq(defer_free(verdict.predicate, g_free),
                     " (slow.c:1) blocked the loop for 100 ms and delayed 30 timers.");
}

Test(page, replay_has_the_dispatch_reason_and_depth_of_each_call)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t first = trace_builder_add_timer(&builder, "first", 1);
    uint32_t same_list = trace_builder_add_timer(&builder, "same_list", 3);
    uint32_t other_list = trace_builder_add_timer(&builder, "other_list", 2);
    uint32_t next_iteration = trace_builder_add_timer(&builder, "next_iteration", 9);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 4, 5, first, PHASE_TIMERS);
    trace_builder_add_call(&builder, 5, 6, same_list, PHASE_TIMERS);
    trace_builder_add_call(&builder, 6, 7, other_list, PHASE_TIMERS);
    trace_builder_add_event(&builder, 7, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 9, 10, next_iteration, PHASE_TIMERS);
    const struct loop_selection *loop =
        select_timeline(close_and_analyze(&builder, 10), TIME_RANGE_ALL, 100);

    g_autofree uint8_t *reasons =
        replay_compute_dispatch_reasons(loop->summary->loop, loop->calls, loop->iterations);
    const uint8_t expected[] = {DISPATCH_TIMERS_PHASE, DISPATCH_TIMER_LIST, DISPATCH_NEXT_TIMER,
                                DISPATCH_TIMERS_PHASE};
    cr_assert_arr_eq(reasons, expected, sizeof expected);
    g_autoptr(GArray) depths = compute_queue_depths(loop->calls);
    const uint64_t counts[] = {1, 2, 3, 2, 1, 0, 0};
    cr_assert_eq(depths->len, G_N_ELEMENTS(counts));
    for (guint i = 0; i < depths->len; i++)
        cr_assert_eq(g_array_index(depths, struct queue_depth, i).count, counts[i]);
}

/* A stall from 10 ms to 110 ms: 60 ms on the CPU, then 40 ms asleep. */
static void write_stall(const char *function)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    g_autofree char *frames = g_strdup_printf("%s:7 work:3 ls_main@loop", function);
    uint32_t work = trace_builder_add_site(&builder, "work", QUEUE_IO);
    uint32_t delayed = trace_builder_add_timer(&builder, "delayed", 30);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 10, 0, work, PHASE_POLL);
    trace_builder_add_samples(&builder, 20, 20, trace_builder_add_stack(&builder, frames));
    trace_builder_add_samples(&builder, 40, 5,
                              trace_builder_add_stack(&builder, "work:4 ls_main@loop"));
    trace_builder_add_samples(&builder, 45, 5,
                              trace_builder_add_stack(&builder, "work:5 ls_main@loop"));
    trace_builder_add_off_cpu(&builder, 70, 110, (struct off_cpu_reason){OFF_CPU_ASLEEP, "fsync"},
                              trace_builder_add_stack(&builder, "save:9 work:6 ls_main@loop"));
    trace_builder_add_event(&builder, 110, EVENT_END, 0);
    trace_builder_add_call(&builder, 110, 111, delayed, PHASE_TIMERS);
    trace_builder_add_event(&builder, 111, EVENT_SLEEP, 0);
    trace_builder_get_report(&builder, 200, EVENT_CLOSE);
}

Test(page, folded_stacks_divide_the_stall_and_escape_separators)
{
    write_stall("a;b\nc");
    run_ok(LOOPSCOPE " report t --folded all");
    cr_assert_str_eq(run_ok("cat all").out, "asleep;ls_main;work;save;[fsync] 40000\n"
                                            "on CPU;ls_main;work 20000\n"
                                            "on CPU;ls_main;work;a\\x3bb\\x0ac 40000\n");
    run_ok(LOOPSCOPE " report t --folded part --from 80ms --to 0.1s");
    cr_assert_str_eq(run_ok("cat part").out, "asleep;ls_main;work;save;[fsync] 20000\n");
}

static json_t *export_trace_events(const char *options)
{
    run_ok(LOOPSCOPE " report t --perfetto events %s", options);
    return get_json_path(
        defer_free(json_load_file("events", 0, nullptr), (GDestroyNotify)json_delete),
        "traceEvents");
}

Test(page, trace_events_have_the_runs_waits_and_stalls_of_their_window)
{
    write_stall("a\"b\\\n");
    json_t *events = export_trace_events("");
    expect_string(events, "cat=stall.name", "a\"b\\\n");
    expect_string(events, "cat=wait.name", "delayed");
    cr_assert_eq(json_number_value(get_json_path(events, "cat=wait.ts")), 30000);
    cr_assert_eq(json_number_value(get_json_path(events, "name=work.dur")), 100000);
    size_t count = json_array_size(events);
    cr_assert_eq(json_array_size(export_trace_events("--to 50ms")),
                 count - 1); /* without the delayed call */
    cr_assert_eq(json_array_size(export_trace_events("--from 150ms")), 3); /* only the names */
}

Test(page, lost_events_appear_in_the_page_and_exports)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_event(&builder, 0, EVENT_WAKE, 0);
    trace_builder_add_gap(&builder, 10, 77);
    trace_builder_add_call(&builder, 30, 31, trace_builder_add_site(&builder, "after", QUEUE_IO),
                           PHASE_POLL);
    trace_builder_get_report(&builder, 40, EVENT_CLOSE);
    expect_substring(run_ok(LOOPSCOPE " report t --html page --folded f").err,
                     "77 events were lost");
    const char *page = run_ok("cat page").out;
    expect_substring(page, "\"caveats\":[\"77 events were lost");
    expect_substring(page, "\"gaps\":[{\"start\":10000000,\"end\":30000000}]");
    expect_substring(page, "No stall seen");
    expect_string(export_trace_events(""), "cat=gap.name", "lost events");
}

Test(page, failed_report_replaces_no_file)
{
    static const char *const cases[][2] = {
        {"--folded /dev/full", "No space left"},
        {"--folded none/f", "cannot write none/f"},
        {"--perfetto ./old", "--html and --perfetto would both write"},
        {"--folded t", "would overwrite the trace"},
        {"--from 1s", "past the end of the trace, which lasts 200 ms"},
        {"--from 5", "'5' is not a time"},
        {"--from ms", "'ms' is not a time"},
        {"--to -1ms", "'-1ms' is not a time"},
        {"--from 2ms --to 2ms", "--to must be later than --from"},
    };
    write_stall("parse");
    run_ok("echo old >old");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct command_result result =
            run_command(LOOPSCOPE " report t --html old %s", cases[i][0]);
        expect_substring(expect_status(result, 2).err, cases[i][1]);
    }
    expect_substring(expect_status(run_command(LOOPSCOPE " report t --to 5ms"), 2).err,
                     "add --html");
    cr_assert_str_eq(run_ok("sh -c 'ls; cat old'").out, "old\nt\nold\n");
}
