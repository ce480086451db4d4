/* Why a callback was late, and why it ran before another. */
#include "tests/support/explain_support.h"

#include <signal.h>

SUITE(explain);

static void record_cases(const char *cases)
{
    run_ok(LOOPSCOPE " record -o t -- " PROGRAM("explain_cases") " %s", cases);
}

/* The bounds allow for scheduling jitter. The tests on synthetic traces check exact margins. */
static void expect_margin(const char *a, const char *b, uint64_t expected_ms)
{
    expect_between(get_explanation(a, b).order.margin_ns, expected_ms * MS / 2,
                   expected_ms * MS * 19 / 10);
}

Test(explain, immediate_scheduled_first_runs_after_an_overdue_timer)
{
    run_ok(LOOPSCOPE " record -o t -- " EXAMPLE("immediate-last"));
    const char *text = expect_order("immediate after_one_second", "phase", ORDER_RACE);
    expect_substring(text,
                     "immediate ran after after_one_second, although it was scheduled first.");
    expect_substring(text, "behind script (the main script): on CPU, in busy (immediate-last.c:");
    expect_substring(expect_order("after_one_second immediate", "phase", ORDER_RACE),
                     "after_one_second ran before immediate, although it was scheduled later.");
    expect_margin("immediate", "after_one_second", 500);
}

Test(explain, queue_and_parent_rules_guarantee_the_order)
{
    record_cases("queues");
    expect_order("tick microtask", "queue priority", ORDER_GUARANTEED);
    expect_order("microtask timeout", "queue priority", ORDER_GUARANTEED);
    expect_order("microtask inner_tick", "microtask drain", ORDER_GUARANTEED);
    expect_order("tick second_tick", "FIFO", ORDER_GUARANTEED);
    expect_order("immediate second_immediate", "FIFO", ORDER_GUARANTEED);
    expect_order("timeout second_timeout", "FIFO", ORDER_GUARANTEED);
    expect_order("timeout longer_timeout", "deadline", ORDER_GUARANTEED);
    expect_order("child grandchild", "parent", ORDER_GUARANTEED);
    expect_order("queues grandchild", "parent", ORDER_GUARANTEED);
    expect_order("immediate grandchild", "parent", ORDER_GUARANTEED);
    expect_order("immediate timeout", "phase", ORDER_RACE);
}

Test(explain, immediate_precedes_timeout_from_a_callback)
{
    record_cases("from_timer");
    expect_order("timeout immediate", "phase", ORDER_GUARANTEED);
    record_cases("from_job");
    expect_order("timeout immediate", "phase", ORDER_GUARANTEED);
}

Test(explain, shorter_timer_set_later_is_a_race)
{
    record_cases("deadlines");
    expect_order("first second", "deadline", ORDER_RACE);
    expect_margin("first", "second", 200);
}

Test(explain, overdue_timer_list_runs_all_its_timers)
{
    record_cases("timer_list");
    expect_order("first second", "timer list", ORDER_RACE);
    expect_margin("first", "second", 100);
    expect_order("older second", "deadline", ORDER_GUARANTEED);
    expect_substring(run_explain("first"), "asleep in clock_nanosleep, in timer_list (");
}

Test(explain, jobs_race_with_jobs_and_timers)
{
    record_cases("jobs");
    expect_substring(expect_order("first second", "readiness", ORDER_RACE),
                     "for a free pool thread");
    expect_margin("first", "second", 200);
    expect_order("timeout second", "readiness", ORDER_RACE);
    expect_margin("timeout", "second", 100);
    expect_substring(get_explain_error("sleep_ms"), "runs on the thread pool");
}

Test(explain, job_is_late_without_a_free_pool_thread)
{
    run_ok("env UV_THREADPOOL_SIZE=1 " LOOPSCOPE
           " record -o t -- " PROGRAM("explain_cases") " jobs");
    expect_substring(run_explain("first"), "first was late because its job waited");
}

Test(explain, close_callbacks_run_last_in_reverse_order)
{
    record_cases("closes");
    expect_order("closed closed_last", "closing order", ORDER_GUARANTEED);
    expect_order("closed immediate", "phase", ORDER_GUARANTEED);
}

Test(explain, calls_of_different_loops_are_unordered)
{
    record_cases("closes from_timer");
    expect_order("closed timeout", "none", ORDER_RACE);
}

Test(explain, wait_is_attributed_to_the_blocking_line)
{
    record_cases("stalls");
    int line = find_marker_line("tests/programs/explain_cases.c", "the short line");
    const char *text = run_explain("first");
    expect_substring(text, FORMAT("in block_loop (explain_cases.c:%d)", line));
    expect_substring(text, "behind compute_40_ms");
    struct wait_breakdown breakdown = get_explanation("first", nullptr).wait_breakdown;
    expect_between(breakdown.blockers[0].total_ns, 79 * MS, 190 * MS);
    expect_between(breakdown.blockers[1].total_ns + breakdown.runnable_ns, 39 * MS, 1000 * MS);
    expect_substring(get_explain_error("spin"), "is not a callback");
}

Test(explain, order_is_proved_across_a_tick_flood)
{
    record_cases("flood");
    expect_substring(run_explain("immediate"), "behind 2,000,000 calls of refill");
    expect_order("refill immediate", "queue priority", ORDER_GUARANTEED);
    expect_order("immediate second_immediate", "FIFO", ORDER_GUARANTEED);
}

Test(explain, stopped_time_is_not_attributed_to_code)
{
    struct child *tracer =
        spawn_command(LOOPSCOPE " record -o t -- " PROGRAM("explain_cases") " stops");
    pid_t pid = read_pid(tracer);
    wait_until("grep -q 'State:.T' /proc/%d/status", pid);
    g_usleep(200000); /* the duration of the stop */
    kill(pid, SIGCONT);
    expect_status(wait_for_exit(tracer), 0);
    expect_substring(run_explain("immediate"), "while the process was stopped");
    cr_assert_geq(get_explanation("immediate", nullptr).wait_breakdown.stopped_ns, 150 * MS);
}

Test(explain, wait_bound_is_reported_as_a_bound)
{
    record_cases("bounded");
    expect_substring(run_explain("on_pipe"), "on_pipe waited at most");
}

Test(explain, calls_are_looked_up_by_name_or_number)
{
    record_cases("queues");
    expect_substring(get_explain_error("imediate"), "the nearest names are: immediate,");
    expect_substring(get_explain_error("tick secondTick"), "the nearest names are: second_tick,");
    expect_substring(get_explain_error("cleared"), "never ran");
    expect_substring(get_explain_error("tick tick"), "the same call");
    expect_substring(get_explain_error("tick '#2'"), "the same call");
    expect_substring(get_explain_error("'#2x'"), "no call #2x");
    expect_substring(get_explain_error("'#999'"), "no call #999");
    expect_substring(run_explain("'#3' '#2'"), "second_tick ran after tick.");
    expect_substring(run_explain("either_queue"), "Of its 2 calls");
    expect_substring(run_explain("either_queue either_queue"),
                     "So tick either_queue #4 came before immediate");
    expect_substring(run_explain("either_queue '#4'"), "Call #4 of either_queue ran before call #");
}

enum {
    MAX_CALLS = 28, /* of one run of explain_random */
    TIMING_COUNT = 16,
};

/* The verdicts for "callback a ran before callback b", over all runs of one program. */
struct pair {
    int counts[ORDER_UNKNOWN + 1]; /* by verdict */
};

static void count_verdicts(const struct trace *trace, uint32_t loop, char *line,
                           struct pair pairs[MAX_CALLS][MAX_CALLS])
{
    g_autoptr(history_t) history = history_load(trace, loop, UINT64_MAX, nullptr);
    g_autoptr(GArray) calls = list_history_calls(trace, history, loop);
    g_auto(GStrv) numbers = g_strsplit(g_strchomp(line), " ", 0);
    cr_assert_eq(g_strv_length(numbers), calls->len);
    for (guint a = 0; a < calls->len; a++) {
        for (guint b = a + 1; b < calls->len; b++) {
            struct order_explanation order;
            order_explain(history, &g_array_index(calls, struct history_entry, a),
                          &g_array_index(calls, struct history_entry, b), &order);
            pairs[strtol(numbers[a], nullptr, 10)][strtol(numbers[b], nullptr, 10)]
                .counts[order.verdict]++;
        }
    }
}

static int count_runs(const struct pair *pair)
{
    return pair->counts[ORDER_GUARANTEED] + pair->counts[ORDER_RACE] + pair->counts[ORDER_UNKNOWN];
}

struct totals {
    int guaranteed;
    int reversed;
};

static void check_program(struct pair pairs[MAX_CALLS][MAX_CALLS], unsigned program,
                          struct totals *totals)
{
    for (int a = 0; a < MAX_CALLS; a++) {
        for (int b = 0; b < MAX_CALLS; b++) {
            const struct pair *pair = &pairs[a][b];
            totals->reversed += a < b && count_runs(pair) && count_runs(&pairs[b][a]);
            totals->guaranteed += pair->counts[ORDER_GUARANTEED] > 0;
            if (pair->counts[ORDER_GUARANTEED] && pair->counts[ORDER_GUARANTEED] != TIMING_COUNT)
                cr_assert_fail("program %u: %d before %d is guaranteed in %d runs, reversed in %d",
                               program, a, b, pair->counts[ORDER_GUARANTEED],
                               count_runs(&pairs[b][a]));
        }
    }
}

/* Every run must reach the same verdict, which is stricter than the absence of a reversal. */
Test(explain, no_timing_reverses_a_guaranteed_order)
{
    int program_count = (int)get_env_unsigned("LOOPSCOPE_TEST_CASES", 30);
    struct command_result result =
        run_ok(LOOPSCOPE " record -o t -- " PROGRAM("explain_random") " %u %u %d",
               get_env_unsigned("LOOPSCOPE_TEST_SEED", 1), program_count, TIMING_COUNT);
    g_auto(GStrv) lines = g_strsplit(result.out, "\n", 0);
    const struct trace *trace = open_trace();
    struct totals totals = {};
    cr_assert_eq(trace->loops->len, program_count * TIMING_COUNT);
    for (int program = 0; program < program_count; program++) {
        struct pair pairs[MAX_CALLS][MAX_CALLS] = {};
        for (int loop = program * TIMING_COUNT; loop < (program + 1) * TIMING_COUNT; loop++)
            count_verdicts(trace, loop, lines[loop], pairs);
        check_program(pairs, program, &totals);
    }
    cr_assert_gt(totals.guaranteed, 20 * program_count, "too few orders were proved");
    cr_assert_gt(totals.reversed, 5 * program_count, "the timings hardly differ");
}
