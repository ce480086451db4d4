/* The order of the queues and phases. */
#include "harness.h"

SUITE(order);

static void schedule_one_of_each(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, log_call_callback, "immediate");
    ls_set_timeout(loop, log_call_callback, "timeout", 0);
    ls_queue_microtask(loop, log_call_callback, "microtask");
    ls_next_tick(loop, log_call_callback, "tick");
    block_ms(3);
    log_call("script");
}

Test(order, ticks_then_microtasks_then_timers_then_immediates)
{
    run_and_expect_log(schedule_one_of_each, "script tick microtask timeout immediate");
}

static void queue_both(ls_loop *loop, void *label)
{
    log_call(label);
    ls_queue_microtask(loop, log_call_callback, "m");
    ls_next_tick(loop, log_call_callback, "t");
}

static void queue_nested_ticks(ls_loop *loop, void *arg)
{
    ls_queue_microtask(loop, queue_both, "microtask");
    ls_next_tick(loop, queue_both, "tick");
}

Test(order, tick_and_microtask_queues_each_drain_completely)
{
    run_and_expect_log(queue_nested_ticks, "tick t microtask m m t");
}

static void schedule_pairs(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, queue_both, "c");
    ls_set_immediate(loop, queue_both, "d");
    ls_set_timeout(loop, queue_both, "a", 1);
    ls_set_timeout(loop, queue_both, "b", 1);
    block_ms(3);
}

Test(order, ticks_run_between_callbacks_of_one_phase)
{
    run_and_expect_log(schedule_pairs, "a t m b t m c t m d t m");
}

static void queue_for_next_iteration(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, log_call_callback, "inner");
    ls_set_timeout(loop, log_call_callback, "timeout", 1);
    block_ms(3);
}

static void queue_nested_immediates(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, queue_for_next_iteration, nullptr);
    ls_set_immediate(loop, log_call_callback, "outer");
}

Test(order, an_immediate_from_an_immediate_waits_an_iteration)
{
    run_and_expect_log(queue_nested_immediates, "outer timeout inner");
}

static void race_timer_and_immediate(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, log_call_callback, "timeout", 1);
    ls_set_immediate(loop, log_call_callback, "immediate");
    block_ms(3);
}

static void race_from_io(ls_loop *loop, void *arg)
{
    ls_queue_work(loop, do_nothing, race_timer_and_immediate, nullptr);
}

Test(order, after_io_an_immediate_precedes_an_overdue_timer)
{
    run_and_expect_log(race_from_io, "immediate timeout");
}

static void race_from_timer(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, race_timer_and_immediate, nullptr, 1);
}

Test(order, a_timer_from_a_timer_waits_for_the_next_pass)
{
    run_and_expect_log(race_from_timer, "immediate timeout");
}

static void schedule_overdue_lists(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, log_call_callback, "a1", 2);
    ls_set_timeout(loop, log_call_callback, "b", 5);
    block_ms(10);
    ls_set_timeout(loop, log_call_callback, "a2", 2);
    block_ms(4);
}

Test(order, an_overdue_timer_list_drains_before_an_earlier_deadline)
{
    run_and_expect_log(schedule_overdue_lists, "a1 a2 b");
}

static size_t call_count;
static char slots[20000];

static void count_in_order(ls_loop *loop, void *slot)
{
    if (slot != &slots[call_count++])
        cr_assert_fail("call %zu ran out of order", call_count);
}

static void fill_all_queues(ls_loop *loop, void *arg)
{
    for (size_t i = 0; i < 5000; i++) {
        ls_set_immediate(loop, count_in_order, &slots[15000 + i]);
        ls_set_timeout(loop, count_in_order, &slots[10000 + i], 1);
        ls_queue_microtask(loop, count_in_order, &slots[5000 + i]);
        ls_next_tick(loop, count_in_order, &slots[i]);
    }
    block_ms(3);
}

Test(order, long_queues_are_first_in_first_out)
{
    run_script(fill_all_queues);
    cr_assert_eq(call_count, 20000);
}

static void requeue_tick(ls_loop *loop, void *arg)
{
    if (++call_count < 1000000)
        ls_next_tick(loop, requeue_tick, nullptr);
}

Test(order, a_chain_of_ticks_does_not_grow_the_stack)
{
    run_script(requeue_tick);
    cr_assert_eq(call_count, 1000000);
}

static void requeue_immediate(ls_loop *loop, void *arg)
{
    if (!*get_call_log())
        ls_set_immediate(loop, requeue_immediate, nullptr);
}

static void spin_until_timeout(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, log_call_callback, "timeout", 5);
    requeue_immediate(loop, nullptr);
}

Test(order, a_chain_of_immediates_does_not_starve_timers)
{
    run_and_expect_log(spin_until_timeout, "timeout");
}
