/* The verdicts of `check`, on synthetic traces. */
#include "common/trace/format.h"
#include "tests/support/check_support.h"

#include <fcntl.h>
#include <unistd.h>

SUITE(budgets);

static const struct off_cpu_reason runnable = {OFF_CPU_RUNNABLE};

Test(budgets, block_over_budget_fails_with_a_compiler_style_error)
{
    write_blocking_trace("t", "compress", 80);
    const char *out = run_check(1, "t");
    expect_substring(out,
                     "compress.c:1: error: compress blocked the loop for 80.0 ms, over the budget "
                     "of 50.0 ms [max-block]\n");
    expect_substring(out, "heartbeat.c:1: note: delayed timer heartbeat (80.0 ms)\n");
    expect_substring(run_check(0, "t --max-block 80ms"), "passed");
    write_blocking_trace("t", "compress", 8);
    run_check(0, "t");
    run_check(1, "--max-block 5ms t");
}

static void write_starved_block(double cpu_ms)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t work = trace_builder_add_timer(&builder, "work", 10);
    uint32_t heartbeat = trace_builder_add_timer(&builder, "heartbeat", 10);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_off_cpu(&builder, 10, 110, runnable, 0);
    trace_builder_add_call(&builder, 110, 0, work, PHASE_TIMERS);
    trace_builder_add_off_cpu(&builder, 111, 211, (struct off_cpu_reason){OFF_CPU_THROTTLED}, 0);
    trace_builder_add_off_cpu(&builder, 212, 312, (struct off_cpu_reason){OFF_CPU_STOPPED}, 0);
    trace_builder_add_event(&builder, 310 + cpu_ms, EVENT_END, 0);
    trace_builder_add_timer_call(&builder, heartbeat, 310 + cpu_ms, 310 + cpu_ms);
    trace_builder_close_at(&builder, 500);
}

Test(budgets, time_without_a_cpu_is_excluded_from_blocks_and_waits)
{
    write_starved_block(10);
    expect_substring(run_check(0, "t --max-block 11ms --max-wait 11ms"),
                     "Not held against the code: 300 ms");
    write_starved_block(80);
    const char *out = run_check(1, "t --max-wait 11ms");
    expect_substring(out, "work blocked the loop for 80.0 ms");
    expect_substring(out, "timer heartbeat waited 80.0 ms");
}

/* 40 timers of 2 ms run in one iteration, after 200 ms without a CPU and one new read. */
static void write_backlog(double due_interval_ms, double first_due_ms)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t timers[40];
    for (int i = 0; i < 40; i++)
        timers[i] = trace_builder_add_timer(&builder, "task", first_due_ms + i * due_interval_ms);
    uint32_t reader = trace_builder_add_socket(&builder, "on_read", SOURCE_READ, 70);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_off_cpu(&builder, 10, 210, runnable, 0);
    trace_builder_add_arrival(&builder, 210, 70, 1);
    trace_builder_add_socket_call(&builder, 210, reader, 70);
    for (int i = 0; i < 40; i++)
        trace_builder_add_call(&builder, 210 + 2 * i, 212 + 2 * i, timers[i], PHASE_TIMERS);
    trace_builder_close_at(&builder, 290);
}

Test(budgets, backlog_caused_by_starvation_is_not_an_overload)
{
    write_backlog(5, 10);
    run_check(0, "t --max-wait 3ms");
    write_backlog(0, 10);
    expect_substring(run_check(1, "t"), "a run of calls from task blocked the loop for 80.0 ms");
}

Test(budgets, starved_main_script_counts_if_it_delays_a_call)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t start = trace_builder_add_site(&builder, "start", QUEUE_MAIN);
    uint32_t delayed = trace_builder_add_site(&builder, "delayed", QUEUE_IMMEDIATE);
    trace_builder_add_call(&builder, 0, -1, start, PHASE_MAIN);
    uint32_t later = trace_builder_add_timer(&builder, "later", 300);
    trace_builder_add_event(&builder, 0, EVENT_SCHEDULE, delayed);
    trace_builder_add_off_cpu(&builder, 40, 360, runnable, 0);
    trace_builder_add_event(&builder, 400, EVENT_END, 0);
    trace_builder_add_call(&builder, 400, 400, later, PHASE_TIMERS);
    trace_builder_add_event(&builder, 400, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 400, 400, delayed, PHASE_CHECK);
    trace_builder_close_at(&builder, 400);
    expect_substring(run_check(1, "t"), "start blocked the loop for 80.0 ms");
}

/* Writes 100 calls, of which slow_count wait 15 ms. */
static void write_waits(int slow_count)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t tick = trace_builder_add_site(&builder, "on_tick", QUEUE_TICK);
    for (int i = 0; i < 100; i++) {
        trace_builder_add_event(&builder, 100 * i, EVENT_SCHEDULE, tick);
        trace_builder_add_timer_call(&builder, tick, 100 * i + (i < slow_count ? 15 : 1),
                                     100 * i + 16);
    }
    trace_builder_close_at(&builder, 10000);
}

Test(budgets, wait_budget_selects_a_queue_and_percentile)
{
    write_waits(5);
    expect_substring(run_check(1, "t --max-wait 10ms"),
                     "tick on_tick waited 15.0 ms, over the budget of 10.0 ms");
    run_check(0, "t --max-wait timers=10ms --max-wait tick.p90=10ms");
    run_check(0, "t --max-wait 10ms --max-wait tick=20ms");
    expect_substring(run_check(1, "t --max-wait p99=10ms"), "the tick queue waited 15.0 ms at p99");
}

Test(budgets, wait_bound_over_budget_is_inconclusive)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t reader = trace_builder_add_socket(&builder, "on_read", SOURCE_READ, 7);
    uint32_t work = trace_builder_add_timer(&builder, "work", 10);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_timer_call(&builder, work, 10, 40);
    trace_builder_add_socket_call(&builder, 40, reader, 7);
    trace_builder_close_at(&builder, 50);
    expect_substring(run_check(3, "t --max-wait io=10ms"), "may have waited 30.0 ms");
    run_check(0, "t --max-wait io=40ms");
    run_check(1, "t --max-wait io=10ms --max-block 25ms");
}

Test(budgets, forbidden_finding_kind_fails_at_any_duration)
{
    write_blocking_trace("t", "compress", 30);
    run_check(0, "t --forbid lock-wait");
    expect_substring(run_check(1, "t --forbid lock-wait,blocking-cpu"),
                     "blocking-cpu in compress lasted 30.0 ms");
    expect_substring(run_check(2, "t --forbid cpu-starved"), "cannot be forbidden");
}

/* Each letter is a call, and a space begins another loop. */
static void write_calls(const char *letters)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    for (int i = 0; letters[i]; i++) {
        if (letters[i] == ' ')
            trace_builder_add_loop(&builder);
        else
            trace_builder_add_timer_call(
                &builder, trace_builder_add_site(&builder, (char[]){letters[i], 0}, QUEUE_TIMERS),
                i, i);
    }
    trace_builder_close_at(&builder, 100);
}

Test(budgets, order_rule_applies_to_each_pair_of_calls)
{
    static const struct {
        const char *calls;
        int status;
        const char *expected;
    } cases[] = {
        {"abab", 0, "passed"},
        {"abbb", 0, "passed"},
        {"a b", 0, "passed"},
        {"ba", 1, "a must start before b, but b started 1.00 ms before it"},
        {"b a", 1, "b started 2.00 ms before it"},
        {"ab ba", 1, "b started 1.00 ms before it"},
        {"abba", 1, "call 2 of b started 1.00 ms before call 2 of a"},
        {"cb", 1, "a never ran"},
        {"ac", 3, "b never ran"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_calls(cases[i].calls);
        expect_substring(run_check(cases[i].status, "t --order 'a before b'"), cases[i].expected);
    }
}

static void write_gap(double length_ms, uint64_t lost)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t step = trace_builder_add_site(&builder, "step", QUEUE_TIMERS);
    for (int i = 0; i < 1000; i++) {
        if (i == 500)
            trace_builder_add_gap(&builder, 499, lost);
        trace_builder_add_timer_call(&builder, step, i + (i >= 500) * length_ms,
                                     i + (i >= 500) * length_ms);
    }
    trace_builder_close_at(&builder, 2000);
}

Test(budgets, gap_that_could_hide_a_block_is_inconclusive)
{
    write_gap(1, 3);
    expect_substring(run_check(0, "t"), "3 events were lost");
    write_gap(60, 3);
    expect_substring(run_check(3, "t"), "too much to judge");
    write_gap(1, 500);
    run_check(3, "t");
    write_blocking_trace("t", "quick", 1);
    run_ok("truncate -s -5 t");
    expect_substring(run_check(3, "t"), "truncated");
}

Test(budgets, baseline_allows_only_known_findings_of_similar_duration)
{
    write_blocking_trace("old", "compress", 80);
    write_blocking_trace("t", "compress", 100);
    expect_substring(run_check(0, "t --baseline old --max-wait 20ms"),
                     "known, at 80.0 ms in the baseline");
    write_blocking_trace("t", "compress", 160);
    expect_substring(run_check(1, "t --baseline old"), "up from 80.0 ms in the baseline");
    write_blocking_trace("t", "encrypt", 80);
    expect_substring(run_check(1, "t --baseline old"), "not in the baseline");
    expect_substring(run_check(2, "t --baseline missing"), "--baseline: ");
}

static void write_stall_with_stack(const char *path, const char *stack)
{
    struct trace_builder builder = trace_builder_open(path, "app");
    uint32_t handler = trace_builder_add_timer(&builder, "handler", 10);
    trace_builder_add_call(&builder, 10, 0, handler, PHASE_TIMERS);
    trace_builder_add_samples(&builder, 11, 70, trace_builder_add_stack(&builder, stack));
    trace_builder_add_event(&builder, 90, EVENT_END, 0);
    trace_builder_close_at(&builder, 90);
}

Test(budgets, baseline_matches_by_cause_function_and_ignores_lines)
{
    write_stall_with_stack("old", "parse:7 handler:20 ls_main@loop");
    write_stall_with_stack("t", "parse:70 handler:95 ls_main@loop");
    run_check(0, "t --baseline old");
    write_stall_with_stack("t", "encode:7 handler:20 ls_main@loop");
    run_check(1, "t --baseline old");
}

static void write_blocking_microtask(const char *path, const char *function, uint32_t version)
{
    struct trace_builder builder = trace_builder_open(path, "app");
    uint32_t site = trace_builder_add_site(&builder, function, QUEUE_MICROTASK);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_timer_call(&builder, site, 10, 210);
    trace_builder_close_at(&builder, 220);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    cr_assert_eq(pwrite(fd, &version, sizeof version, offsetof(struct file_header, version)),
                 (ssize_t)sizeof version);
    close(fd);
}

Test(budgets, unnamed_reaction_of_a_format_1_baseline_matches_a_named_one)
{
    write_blocking_microtask("t", "handleRequest", TRACE_VERSION);
    write_blocking_microtask("old", "(promise)", 1);
    run_check(0, "t --max-block 50ms --baseline old");
    write_blocking_trace("timer", "handleRequest", 200);
    run_check(1, "timer --max-block 50ms --baseline old");
    write_blocking_microtask("old", "(promise)", TRACE_VERSION);
    run_check(1, "t --max-block 50ms --baseline old");
}
