/* Stall classification and attribution, on synthetic traces with exactly known values. */
#include "tests/support/fault_injection.h"
#include "tests/support/trace_builder.h"

SUITE(diagnosis);

#define LOOP " uv_run@loop ls_main@loop main:9"

static const struct off_cpu_reason runnable = {OFF_CPU_RUNNABLE};
static const struct off_cpu_reason stopped = {OFF_CPU_STOPPED};
static const struct off_cpu_reason syncing = {OFF_CPU_ASLEEP, "fsync", "file /log"};

/* Callback `work` starts at 10 ms, and timer `delayed` is due then too. */
static struct trace_builder begin_work(void)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_timer(&builder, "delayed", 10);
    uint32_t work = trace_builder_add_site(&builder, "work", QUEUE_IO);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 10, 0, work, PHASE_POLL);
    return builder;
}

static json_t *end_work(struct trace_builder *builder, double ms)
{
    trace_builder_add_event(builder, ms, EVENT_END, 0);
    trace_builder_add_call(builder, ms, ms, 0, PHASE_TIMERS);
    return trace_builder_get_report(builder, ms, EVENT_CLOSE);
}

Test(diagnosis, cause_is_the_hottest_line_of_the_hottest_function)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_samples(&builder, 10, 40,
                              trace_builder_add_stack(&builder, "hash:5 work:2" LOOP));
    trace_builder_add_samples(&builder, 50, 25,
                              trace_builder_add_stack(&builder, "parse:7 work:3" LOOP));
    trace_builder_add_samples(
        &builder, 75, 35, trace_builder_add_stack(&builder, "memcpy@system parse:8 work:3" LOOP));
    json_t *finding = expect_single_finding(end_work(&builder, 110), "blocking-cpu");
    expect_string(finding, "culprit.function", "parse");
    expect_integer(finding, "culprit.line", 8);
    expect_integer(finding, "shares.function=parse.ns", 60 * MS);
    expect_integer(finding, "shares.function=hash.ns", 40 * MS);
}

Test(diagnosis, attach_latency_is_not_cpu_time)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_gap(&builder, 0, 0);
    trace_builder_add_off_cpu(&builder, 30, 100, syncing,
                              trace_builder_add_stack(&builder, "fsync@system work:4" LOOP));
    json_t *finding = expect_single_finding(
        trace_builder_get_report(&builder, 100, EVENT_RECORDING_END), "blocking-syscall");
    expect_integer(finding, "worst_ns", 100 * MS);
    expect_integer(finding, "time.asleep_ns", 100 * MS);
}

Test(diagnosis, dominant_scheduler_state_selects_the_kind)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_samples(&builder, 10, 30,
                              trace_builder_add_stack(&builder, "hash:5 work:2" LOOP));
    trace_builder_add_off_cpu(&builder, 40, 90, syncing,
                              trace_builder_add_stack(&builder, "fsync@system work:4" LOOP));
    trace_builder_add_off_cpu(&builder, 90, 95, runnable, 0);
    json_t *finding = expect_single_finding(end_work(&builder, 95), "blocking-syscall");
    expect_integer(finding, "culprit.line", 4);
    expect_string(finding, "waited_on", "file /log");
    expect_integer(finding, "time.cpu_ns", 30 * MS);
    expect_integer(finding, "time.asleep_ns", 50 * MS);
    expect_integer(finding, "time.runnable_ns", 5 * MS);
}

Test(diagnosis, caller_of_the_loop_is_never_the_cause)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_off_cpu(&builder, 10, 60, syncing,
                              trace_builder_add_stack(&builder, "fsync@system" LOOP));
    json_t *finding = expect_single_finding(end_work(&builder, 60), "blocking-syscall");
    expect_string(finding, "culprit.function", "work");
    expect_string(finding, "stack.1.function", "work");
}

Test(diagnosis, runtime_call_in_a_truncated_stack_is_not_the_loop_boundary)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_samples(
        &builder, 10, 50,
        trace_builder_add_stack(&builder, "uv_write@loop ls_tcp_write@loop send:6"));
    expect_string(end_work(&builder, 60), "findings.0.culprit.function", "send");
}

Test(diagnosis, repeated_stalls_without_symbols_are_one_finding)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_samples(&builder, 10, 50,
                              trace_builder_add_stack(&builder, "app+0x10 uv_run@loop"));
    trace_builder_add_event(&builder, 60, EVENT_END, 0);
    trace_builder_add_call(&builder, 60, 0, 1, PHASE_POLL);
    trace_builder_add_samples(&builder, 60, 30,
                              trace_builder_add_stack(&builder, "app+0x14 uv_run@loop"));
    expect_integer(expect_single_finding(end_work(&builder, 90), "blocking-cpu"), "count", 2);
}

Test(diagnosis, wait_is_divided_between_code_and_starvation)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_off_cpu(&builder, 20, 95, (struct off_cpu_reason){OFF_CPU_THROTTLED}, 0);
    json_t *report = end_work(&builder, 110);
    expect_string(report, "findings.0.kind", "cpu-starved");
    expect_integer(report, "findings.0.time.throttled_ns", 75 * MS);
    expect_integer(report, "findings.0.delayed.0.worst_wait_ns", 75 * MS);
    expect_integer(report, "findings.1.worst_ns", 25 * MS);
    expect_integer(report, "findings.1.delayed.0.worst_wait_ns", 25 * MS);
    expect_integer(report, "loops.0.stalls", 1);
}

Test(diagnosis, starved_short_call_is_not_a_cause)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_off_cpu(&builder, 12, 62, runnable, 0);
    json_t *finding = expect_single_finding(end_work(&builder, 65), "cpu-starved");
    cr_assert(json_is_null(get_json_path(finding, "culprit")));
    expect_integer(finding, "time.cpu_ns", 5 * MS);
}

Test(diagnosis, stopped_time_is_not_attributed)
{
    struct trace_builder builder = begin_work();
    trace_builder_add_off_cpu(&builder, 20, 520, stopped, 0);
    expect_no_finding(end_work(&builder, 529));

    builder = begin_work();
    trace_builder_add_off_cpu(&builder, 20, 95, stopped, 0);
    json_t *finding = expect_single_finding(end_work(&builder, 110), "blocking-cpu");
    expect_integer(finding, "worst_ns", 25 * MS);
    expect_integer(finding, "delayed.0.worst_wait_ns", 25 * MS);
}

static json_t *analyze_short_calls(enum queue queue)
{
    struct trace_builder builder = begin_work();
    uint32_t site = trace_builder_add_site(&builder, "step", queue);
    trace_builder_add_event(&builder, 11, EVENT_END, 0);
    for (int ms = 11; ms < 51; ms++)
        trace_builder_add_call(&builder, ms, ms + 1, site, PHASE_POLL);
    return trace_builder_get_report(&builder, 51, EVENT_CLOSE);
}

Test(diagnosis, short_calls_are_a_flood_only_if_they_are_ticks)
{
    json_t *flood = expect_single_finding(analyze_short_calls(QUEUE_TICK), "queue-flood");
    expect_integer(flood, "calls", 40);
    expect_integer(flood, "worst_ns", 41 * MS);
    expect_integer(flood, "longest_call_ns", 1 * MS);
    expect_integer(expect_single_finding(analyze_short_calls(QUEUE_IO), "phase-overload"), "calls",
                   41);
}

/* Four jobs occupy the four workers until 100 ms, and a fifth is queued at 10 ms. */
static json_t *analyze_full_pool(double stopped_ms)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    struct synthetic_job jobs[5];
    for (int i = 0; i < 5; i++)
        jobs[i] = trace_builder_queue_job(&builder, i < 4 ? 0 : 10,
                                          i < 3   ? "slow"
                                          : i < 4 ? "other"
                                                  : "quick");
    trace_builder_add_event(&builder, 10, EVENT_SLEEP, 0);
    trace_builder_add_off_cpu(&builder, 15, 15 + stopped_ms, stopped, 0);
    for (int i = 0; i < 5; i++)
        trace_builder_finish_job(&builder, jobs[i], i < 4 ? 0 : 100, i < 4 ? 100 : 103);
    return trace_builder_get_report(&builder, 103, EVENT_CLOSE);
}

Test(diagnosis, pool_saturation_is_attributed_to_the_running_jobs)
{
    json_t *report = analyze_full_pool(0);
    json_t *finding = expect_single_finding(report, "pool-saturation");
    expect_integer(finding, "delayed.name=quick_done.worst_wait_ns", 90 * MS);
    expect_integer(report, "callbacks.name=quick_done.pool_queued_ns.max", 90 * MS);
    expect_integer(report, "callbacks.name=quick_done.pool_work_ns.max", 3 * MS);
    expect_string(finding, "culprit.function", "slow");
    expect_integer(finding, "shares.function=slow.ns", 270 * MS);
    expect_integer(finding, "shares.function=other.ns", 90 * MS);
}

Test(diagnosis, stopped_time_is_not_pool_saturation)
{
    expect_no_finding(analyze_full_pool(80));
    expect_integer(expect_single_finding(analyze_full_pool(60), "pool-saturation"), "worst_ns",
                   30 * MS);
}

Test(diagnosis, late_job_with_idle_workers_is_not_saturation)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    struct synthetic_job slow = trace_builder_queue_job(&builder, 0, "slow");
    struct synthetic_job late = trace_builder_queue_job(&builder, 0, "late");
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_finish_job(&builder, slow, 0, 100);
    trace_builder_finish_job(&builder, late, 100, 101);
    expect_no_finding(trace_builder_get_report(&builder, 101, EVENT_CLOSE));
}

Test(diagnosis, accept_backlog_matches_arrivals_to_calls)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t site = trace_builder_add_socket(&builder, "accept", SOURCE_ACCEPT, 5);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_arrival(&builder, 1, 5, 2); /* one earlier arrival was not recorded */
    trace_builder_add_socket_call(&builder, 3, site, 5);
    trace_builder_add_socket_call(&builder, 4, site, 5);
    trace_builder_add_arrival(&builder, 5, 5, 1);
    trace_builder_add_arrival(&builder, 6, 5, 2);
    trace_builder_add_arrival(&builder, 7, 5, 2); /* another process has accepted one */
    trace_builder_add_socket_call(&builder, 8, site, 5);
    trace_builder_add_socket_call(&builder, 9, site, 5);
    trace_builder_get_report(&builder, 9, EVENT_CLOSE);
    json_t *calls = get_json_calls("t");
    cr_assert(json_is_true(get_json_path(calls, "0.bound")));
    expect_integer(calls, "1.enqueued_ns", TRACE_START_NS + 1 * MS);
    expect_integer(calls, "2.enqueued_ns", TRACE_START_NS + 6 * MS);
    expect_integer(calls, "3.enqueued_ns", TRACE_START_NS + 7 * MS);
}

/* A timer that is due at 50 ms closes the socket at 100, after a stall. */
static json_t *analyze_timeout(double reply_ms)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t timer = trace_builder_add_timer(&builder, "on_timeout", 50);
    uint32_t work = trace_builder_add_site(&builder, "work", QUEUE_IMMEDIATE);
    trace_builder_add_socket(&builder, "on_reply", SOURCE_READ, 5);
    trace_builder_add_call(&builder, 0, -1, work, PHASE_CHECK);
    trace_builder_add_arrival(&builder, reply_ms, 5, 1);
    trace_builder_add_event(&builder, 100, EVENT_END, 0);
    trace_builder_add_call(&builder, 100, 0, timer, PHASE_TIMERS);
    trace_builder_add_hangup(&builder, 100, 5);
    trace_builder_add_event(&builder, 100, EVENT_END, 0);
    return trace_builder_get_report(&builder, 100, EVENT_CLOSE);
}

Test(diagnosis, timeout_race_requires_a_reply_before_the_deadline)
{
    json_t *report = analyze_timeout(49);
    json_t *finding = get_finding_by_kind(report, "timeout-overtook-reply");
    expect_integer(finding, "worst_ns", 51 * MS);
    expect_integer(finding, "reply.deadline_ns", TRACE_START_NS + 50 * MS);
    expect_string(finding, "reply.held_up_by", "work");
    expect_integer(get_finding_by_kind(report, "blocking-cpu"),
                   "delayed.name=on_reply.worst_wait_ns", 51 * MS);
    expect_single_finding(analyze_timeout(51), "blocking-cpu");
}
