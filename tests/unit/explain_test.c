/* `explain`, on synthetic traces with exactly known values. */
#include "tests/support/explain_support.h"
#include "tests/support/trace_builder.h"

SUITE(explain);

/* The script ends at 30 ms, having scheduled an immediate and a timer. */
static void write_race(double due_ms)
{
    struct trace_builder builder = trace_builder_open("t", "race");
    uint32_t top = trace_builder_add_site(&builder, "top", QUEUE_MAIN);
    uint32_t timer = trace_builder_add_site(&builder, "timer", QUEUE_TIMERS);
    uint32_t immediate = trace_builder_add_site(&builder, "immediate", QUEUE_IMMEDIATE);
    trace_builder_add_call(&builder, 0, -1, top, PHASE_MAIN);
    trace_builder_add_event(&builder, 1, EVENT_SCHEDULE, immediate);
    trace_builder_add_event(&builder, 2, EVENT_SCHEDULE, timer);
    trace_builder_add_event(&builder, due_ms, EVENT_DUE, timer);
    trace_builder_add_event(&builder, 30, EVENT_END, 0);
    if (due_ms <= 30)
        trace_builder_add_call(&builder, 30, 30, timer, PHASE_TIMERS);
    trace_builder_add_event(&builder, 30, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 31, 32, immediate, PHASE_CHECK);
    if (due_ms > 30)
        trace_builder_add_call(&builder, 50, 51, timer, PHASE_TIMERS);
    trace_builder_close(&builder);
}

Test(explain, margin_is_the_distance_from_deadline_to_timers_phase)
{
    write_race(23);
    expect_substring(run_explain("timer immediate"),
                     "with a margin of 7.00 ms. Had the loop reached the timers");
    write_race(34);
    expect_substring(run_explain("timer immediate"),
                     "with a margin of 4.00 ms. Had the loop reached the previous");
}

Test(explain, calls_scheduled_before_the_recording_have_unknown_order)
{
    struct trace_builder builder = trace_builder_open("t", "attached");
    uint32_t first = trace_builder_add_site(&builder, "first", QUEUE_IMMEDIATE);
    uint32_t second = trace_builder_add_site(&builder, "second", QUEUE_IMMEDIATE);
    trace_builder_add_call(&builder, 1, 2, first, PHASE_CHECK);
    trace_builder_add_call(&builder, 2, 3, second, PHASE_CHECK);
    trace_builder_close(&builder);
    expect_order("first second", "FIFO", ORDER_UNKNOWN);
    expect_substring(run_explain("first"), "its wait is unknown");
}

Test(explain, call_with_a_short_wait_is_not_late)
{
    struct trace_builder builder = trace_builder_open("t", "prompt");
    uint32_t prompt = trace_builder_add_site(&builder, "prompt", QUEUE_IMMEDIATE);
    trace_builder_add_event(&builder, 1, EVENT_SCHEDULE, prompt);
    trace_builder_add_call(&builder, 1.5, 2, prompt, PHASE_CHECK);
    trace_builder_close(&builder);
    expect_substring(run_explain("prompt"), "prompt was not late: it waited 500 us.");
}
