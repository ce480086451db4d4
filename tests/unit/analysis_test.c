/* The analyzer, on synthetic traces with exactly known values. */
#include "tests/support/trace_builder.h"
#include "tracer/loops/kernel_events.h"

SUITE(analysis);

Test(analysis, wait_is_attributed_to_the_preceding_calls)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t first = trace_builder_add_timer(&builder, "first", 10);
    uint32_t second = trace_builder_add_timer(&builder, "second", 10);
    uint32_t delayed = trace_builder_add_timer(&builder, "delayed", 40);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 10, 110, first, PHASE_TIMERS);
    trace_builder_add_call(&builder, 110, 140, second, PHASE_TIMERS);
    trace_builder_add_call(&builder, 140, 141, delayed, PHASE_TIMERS);
    trace_builder_add_event(&builder, 141, EVENT_SLEEP, 0);
    json_t *report = trace_builder_get_report(&builder, 262, EVENT_CLOSE);

    expect_string(report, "findings.0.callback", "first");
    expect_integer(report, "findings.0.worst_ns", 100 * MS);
    expect_integer(report, "findings.0.delayed.name=second.worst_wait_ns", 100 * MS);
    expect_integer(report, "findings.0.delayed.name=delayed.worst_wait_ns", 70 * MS);
    expect_integer(report, "findings.1.delayed.name=delayed.worst_wait_ns", 30 * MS);
    expect_integer(report, "callbacks.name=delayed.wait_ns.max", 100 * MS);
    expect_integer(report, "loops.0.stalls", 1);
    expect_integer(report, "loops.0.phases.timers.count", 1);
    expect_integer(report, "loops.0.phases.timers.run_ns.max", 131 * MS);
    cr_assert_float_eq(json_number_value(get_json_path(report, "loops.0.utilisation")), 0.5, 1e-6);
}

Test(analysis, findings_are_grouped_and_ranked_by_wait_caused)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t isolated = trace_builder_add_site(&builder, "isolated", QUEUE_IO);
    uint32_t delaying = trace_builder_add_site(&builder, "delaying", QUEUE_IO);
    uint32_t timer = trace_builder_add_timer(&builder, "timer", 1000);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 100, 900, isolated, PHASE_POLL);
    for (int ms = 1000; ms <= 3000; ms += 1000) {
        trace_builder_add_event(&builder, ms - 50, EVENT_SLEEP, 0);
        trace_builder_add_event(&builder, ms, EVENT_DUE, timer);
        trace_builder_add_call(&builder, ms, ms + 25, delaying, PHASE_POLL);
        trace_builder_add_call(&builder, ms + 25, ms + 950, timer, PHASE_TIMERS);
    }
    json_t *report = trace_builder_get_report(&builder, 3950, EVENT_CLOSE);
    expect_string(report, "findings.0.callback", "delaying");
    expect_integer(report, "findings.0.count", 3);
    expect_integer(report, "findings.0.total_ns", 75 * MS);
    expect_integer(report, "findings.0.delayed.0.count", 3);
    cr_assert_eq(get_json_length(report, "findings.callback=isolated.delayed"), 0);
}

static json_t *analyze_long_script(double timer_due_ms)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t timer = trace_builder_add_timer(&builder, "timer", timer_due_ms);
    trace_builder_add_call(&builder, 0, 100, trace_builder_add_site(&builder, "script", QUEUE_MAIN),
                           PHASE_MAIN);
    trace_builder_add_event(&builder, 100, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 200, 201, timer, PHASE_TIMERS);
    return trace_builder_get_report(&builder, 201, EVENT_CLOSE);
}

Test(analysis, main_script_is_a_stall_only_if_it_delays_a_call)
{
    cr_assert_eq(get_json_length(analyze_long_script(200), "findings"), 0);
    expect_string(analyze_long_script(50), "findings.0.callback", "script");
}

static json_t *analyze_short_calls(enum queue queue, bool polls)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t timer = trace_builder_add_timer(&builder, "timer", 10);
    uint32_t busy = trace_builder_add_site(&builder, "busy", queue);
    for (int ms = 0; ms < 50; ms++) {
        trace_builder_add_event(&builder, ms, EVENT_SCHEDULE, busy);
        trace_builder_add_call(&builder, ms, ms + 1, busy, PHASE_CHECK);
        if (polls)
            trace_builder_add_event(&builder, ms + 1, EVENT_SLEEP, 0);
    }
    trace_builder_add_call(&builder, 50, 50, timer, PHASE_TIMERS);
    return trace_builder_get_report(&builder, 50, EVENT_CLOSE);
}

Test(analysis, short_calls_are_a_stall_only_without_a_poll)
{
    json_t *flood = analyze_short_calls(QUEUE_MICROTASK, false);
    expect_string(flood, "findings.0.kind", "queue-flood");
    expect_string(flood, "findings.0.callback", "busy");
    expect_integer(flood, "findings.0.delayed.name=timer.worst_wait_ns", 40 * MS);
    expect_string(analyze_short_calls(QUEUE_IMMEDIATE, false), "findings.0.kind", "phase-overload");
    cr_assert_eq(get_json_length(analyze_short_calls(QUEUE_IMMEDIATE, true), "findings"), 0);
}

Test(analysis, threshold_sets_the_minimum_stall)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_call(&builder, 0, 19.999, trace_builder_add_site(&builder, "slow", QUEUE_IO),
                           PHASE_POLL);
    cr_assert_eq(
        get_json_length(trace_builder_get_report(&builder, 19.999, EVENT_CLOSE), "findings"), 0);
    cr_assert_eq(get_json_length(get_json_report("t --threshold '19.999 MS'"), "findings"), 1);
}

Test(analysis, unfinished_call_is_ongoing_and_delays_overdue_timers)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_timer(&builder, "overdue", 100);
    trace_builder_add_timer(&builder, "not_due", 900);
    trace_builder_add_event(&builder, 0, EVENT_CANCEL,
                            trace_builder_add_timer(&builder, "cleared", 100));
    trace_builder_add_call(&builder, 1, 0, trace_builder_add_site(&builder, "stuck", QUEUE_IO),
                           PHASE_POLL);
    json_t *report = trace_builder_get_report(&builder, 501, EVENT_RECORDING_END);
    cr_assert(json_is_true(get_json_path(report, "findings.0.ongoing")));
    expect_integer(report, "findings.0.worst_ns", 500 * MS);
    cr_assert_eq(get_json_length(report, "findings.0.delayed"), 1);
    expect_integer(report, "findings.0.delayed.name=overdue.worst_wait_ns", 401 * MS);
    cr_assert(json_is_true(get_json_path(get_json_calls("t"), "0.unfinished")));
}

Test(analysis, gap_creates_no_stall_or_wait)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t tick = trace_builder_add_site(&builder, "tick", QUEUE_TICK);
    trace_builder_add_event(&builder, 0, EVENT_SCHEDULE, tick);
    trace_builder_add_call(&builder, 0, -1, trace_builder_add_site(&builder, "cut_short", QUEUE_IO),
                           PHASE_POLL);
    trace_builder_add_gap(&builder, 0, 1000);
    trace_builder_add_call(&builder, 5000, 5001, tick, PHASE_POLL);
    json_t *report = trace_builder_get_report(&builder, 5001, EVENT_CLOSE);
    expect_integer(report, "capture.lost", 1002);
    cr_assert_eq(get_json_length(report, "findings"), 0);
    expect_integer(report, "loops.0.busy_ns", MS);
    expect_integer(report, "callbacks.name=tick.unknown_waits", 1);
    cr_assert_eq(json_array_size(get_json_calls("t")), 1);
    cr_assert(json_is_null(get_json_path(get_json_calls("t"), "0.enqueued_ns")));
    expect_substring(run_ok(LOOPSCOPE " report t").out, "1,002 events were lost");
}

Test(analysis, wait_with_unknown_start_is_a_bound)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t reader = trace_builder_add_site(&builder, "reader", QUEUE_IO);
    trace_builder_add_event(&builder, 0, EVENT_SCHEDULE, reader);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 500, 600,
                           trace_builder_add_site(&builder, "slow", QUEUE_TIMERS), PHASE_TIMERS);
    trace_builder_add_event(&builder, 600, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 600.01, 601, reader, PHASE_POLL);
    trace_builder_add_event(&builder, 601, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 900, 901, reader, PHASE_POLL);
    json_t *report = trace_builder_get_report(&builder, 901, EVENT_CLOSE);
    cr_assert(json_is_true(get_json_path(report, "findings.0.delayed.name=reader.bound")));
    json_t *calls = get_json_calls("t");
    expect_integer(calls, "1.enqueued_ns", TRACE_START_NS + 500 * MS);
    expect_integer(calls, "2.enqueued_ns", TRACE_START_NS + 900 * MS);
    expect_substring(run_ok(LOOPSCOPE " report t").out, "reader (at most 100 ms)");
}

Test(analysis, calls_of_all_loops_are_sorted_by_start_and_have_parents)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct trace_builder builder = trace_builder_open("t", "app");
    for (int loop = 0; loop < 5; loop++) {
        uint32_t site = trace_builder_add_site(&builder, "step", QUEUE_IMMEDIATE);
        double ms = g_rand_double_range(random, 0, 300);
        for (int i = 0; i < 700; i++) {
            trace_builder_add_call(&builder, ms, -1, site, PHASE_CHECK);
            trace_builder_add_event(&builder, ms += g_rand_double(random), EVENT_SCHEDULE, site);
            trace_builder_add_event(&builder, ms, EVENT_END, 0);
        }
        trace_builder_add_loop(&builder);
    }
    trace_builder_close(&builder);

    json_t *calls = get_json_calls("t");
    int64_t last_id[5] = {};
    int64_t last_ns = 0;
    cr_assert_eq(json_array_size(calls), 3500);
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *call = json_array_get(calls, i);
        int64_t *previous = &last_id[get_json_integer(call, "tid") - 100];
        cr_assert_geq(get_json_integer(call, "started_ns"), last_ns);
        cr_assert_eq(json_integer_value(get_json_path(call, "parent")), *previous);
        last_ns = get_json_integer(call, "started_ns");
        *previous = get_json_integer(call, "id");
    }
}

Test(analysis, names_are_escaped_in_text_and_json)
{
    const char *name = "a\033[2J\"\\\n</script>\xe2\x80\xae";
    struct trace_builder builder = trace_builder_open("t", "\033]0;title\a \xff");
    trace_builder_add_call(&builder, 0, 50, trace_builder_add_site(&builder, name, QUEUE_IO),
                           PHASE_POLL);
    expect_string(trace_builder_get_report(&builder, 50, EVENT_CLOSE), "callbacks.0.name", name);
    expect_string(get_json_calls("t"), "0.name", name);
    const char *text = run_ok(LOOPSCOPE " report t").out;
    cr_assert(!strpbrk(text, "\033\a") && !strstr(text, "\xe2\x80\xae"));
    expect_substring(text, "a\\x1b[2J");
}

/* The loop sleeps in its poll from 10 ms, is woken at woken_ns, and has not run by 500 ms. */
static json_t *analyze_ongoing_poll(uint64_t woken_ns)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_call(&builder, 0, 1, trace_builder_add_site(&builder, "script", QUEUE_MAIN),
                           PHASE_MAIN);
    trace_builder_add_event(&builder, 1, EVENT_SLEEP, 0);
    struct totals totals = {};
    struct stream *stream = stream_new(builder.loop, &totals);
    struct kernel_event_context context = {.reasons = reason_table_new(builder.writer),
                                           .flush_ns = TRACE_START_NS + 500 * MS};
    struct off_cpu_message interval = {
        {MESSAGE_OFF_CPU}, TRACE_START_NS + 10 * MS, TRACE_START_NS + woken_ns, SWITCH_OUT_POLLING};
    kernel_events_add(&context, nullptr, stream, &interval.message);
    stream_add_loop_events(stream, &(struct event){context.flush_ns, .kind = EVENT_RECORDING_END},
                           1);
    stream_close(stream);
    reason_table_free(context.reasons);
    builder.loop = nullptr;
    trace_builder_close(&builder);
    return get_json_report("t");
}

Test(analysis, wakeup_before_a_sleep_is_not_starvation)
{
    cr_assert_eq(get_json_length(analyze_ongoing_poll(9 * MS), "findings"), 0);
    expect_integer(analyze_ongoing_poll(100 * MS), "findings.kind=cpu-starved.worst_ns", 400 * MS);
}

/* A launched Node program: its calls come in batches, and its polls from the kernel. */
Test(analysis, calls_with_dropped_polls_are_lost_and_create_no_stall)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t site = trace_builder_add_site(&builder, "step", QUEUE_IMMEDIATE);
    struct totals totals = {};
    struct stream *stream = stream_new(builder.loop, &totals);
    stream_add_kernel_event(stream,
                            (struct event){TRACE_START_NS + 3 * MS, .lost_count = 1, EVENT_GAP});
    stream_add_kernel_event(stream, (struct event){TRACE_START_NS + 98 * MS, .kind = EVENT_WAKE});
    for (uint64_t ns = TRACE_START_NS; ns < TRACE_START_NS + 100 * MS; ns += MS) {
        const struct event call[] = {{ns, .site = site, EVENT_START}, {ns + 9, .kind = EVENT_END}};
        stream_add_loop_events(stream, call, G_N_ELEMENTS(call));
    }
    stream_close(stream);
    builder.loop = nullptr;
    trace_builder_close(&builder);
    json_t *report = get_json_report("t");
    cr_assert_eq(get_json_length(report, "findings"), 0);
    expect_integer(report, "capture.calls", 5);
    expect_integer(report, "capture.lost", 1 + 2 * 95);
    cr_assert_eq(totals.lost, 1 + 2 * 95);
}
