/* Delays and intervals. */
#include "harness.h"

SUITE(timers);

static uint64_t start_ms;
static ls_id interval;
static int run_count;

static void set_out_of_range_delays(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, log_call_callback, "one", 1);
    ls_set_timeout(loop, log_call_callback, "two", 2);
    ls_set_timeout(loop, log_call_callback, "zero", 0);
    ls_set_timeout(loop, log_call_callback, "2^31", 1ULL << 31);
    ls_set_timeout(loop, log_call_callback, "2^32+9", (1ULL << 32) + 9);
    ls_set_timeout(loop, log_call_callback, "max", UINT64_MAX);
    ls_unref(loop, ls_set_timeout(loop, fail_if_called, nullptr, INT32_MAX));
    block_ms(4);
}

Test(timers, out_of_range_delays_become_one_ms)
{
    run_and_expect_log(set_out_of_range_delays, "one zero 2^31 2^32+9 max two");
}

static void check_20_ms_passed(ls_loop *loop, void *arg)
{
    cr_assert_geq(get_time_ms() - start_ms, 19); /* libuv's clock may be a millisecond coarse */
    log_call("ran");
}

static void set_after_block(ls_loop *loop, void *arg)
{
    block_ms(30);
    start_ms = get_time_ms();
    ls_set_timeout(loop, check_20_ms_passed, nullptr, 20);
}

Test(timers, a_delay_counts_from_the_call)
{
    run_and_expect_log(set_after_block, "ran");
}

static void clear_long_timer(ls_loop *loop, void *arg)
{
    log_call("short");
    ls_clear(loop, interval);
}

static void set_short_after_long(ls_loop *loop, void *arg)
{
    interval = ls_set_interval(loop, fail_if_called, nullptr, ONE_HOUR_MS);
    ls_set_timeout(loop, clear_long_timer, nullptr, 2);
}

Test(timers, a_shorter_timer_reschedules_the_wakeup)
{
    run_and_expect_log(set_short_after_long, "short");
}

static void check_interval_run(ls_loop *loop, void *arg)
{
    cr_assert_geq(get_time_ms() - start_ms, 5ULL * ++run_count - 1);
    if (run_count == 4)
        ls_clear(loop, interval);
}

static void start_interval(ls_loop *loop, void *arg)
{
    start_ms = get_time_ms();
    interval = ls_set_interval(loop, check_interval_run, nullptr, 5);
}

Test(timers, an_interval_repeats_until_it_clears_itself)
{
    run_script(start_interval);
    cr_assert_eq(run_count, 4);
}

static void run_slow_interval(ls_loop *loop, void *arg)
{
    log_call("interval");
    if (++run_count == 2) {
        ls_clear(loop, interval);
        return;
    }
    block_ms(25);
    ls_set_timeout(loop, log_call_callback, "timeout", 1);
    ls_set_immediate(loop, log_call_callback, "immediate");
}

static void start_slow_interval(ls_loop *loop, void *arg)
{
    interval = ls_set_interval(loop, run_slow_interval, nullptr, 20);
    block_ms(70);
}

Test(timers, an_interval_counts_from_its_start_and_does_not_catch_up)
{
    run_and_expect_log(start_slow_interval, "interval immediate interval timeout");
}

enum {
    DURATION_COUNT = 100,
};

static ls_id ids[DURATION_COUNT];

static void check_timer_order(ls_loop *loop, void *id)
{
    static ls_id *last;
    cr_assert(!last || (ls_id *)id > last);
    cr_assert_neq(((ls_id *)id - ids) % 3, 0);
    last = id;
    run_count++;
}

static void set_many_durations(ls_loop *loop, void *arg)
{
    for (int i = 0; i < DURATION_COUNT; i++) {
        ls_unref(loop, ls_set_timeout(loop, fail_if_called, nullptr, ONE_HOUR_MS - i));
        ids[i] = ls_set_timeout(loop, check_timer_order, &ids[i], i + 1);
    }
    for (int i = 0; i < DURATION_COUNT; i += 3)
        ls_clear(loop, ids[i]);
}

Test(timers, many_durations_stay_sorted_through_clears)
{
    run_script(set_many_durations);
    cr_assert_eq(run_count, 66);
}
