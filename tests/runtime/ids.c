/* ls_clear(), ls_ref() and ls_unref(). */
#include "harness.h"

SUITE(ids);

static ls_id first_id;
static ls_id second_id;

static void clear_id(ls_loop *loop, void *id)
{
    log_call("clear");
    ls_clear(loop, *(ls_id *)id);
}

static void ref_unref_and_clear(ls_loop *loop, ls_id id)
{
    ls_ref(loop, id);
    ls_unref(loop, id);
    ls_clear(loop, id);
}

static void clear_before_running(ls_loop *loop, void *arg)
{
    ls_clear(loop, ls_set_timeout(loop, fail_if_called, nullptr, ONE_HOUR_MS));
    ls_clear(loop, ls_set_interval(loop, fail_if_called, nullptr, 1));
    ls_clear(loop, ls_set_immediate(loop, fail_if_called, nullptr));
    ls_set_timeout(loop, log_call_callback, "kept", 3);
}

Test(ids, cleared_callbacks_neither_run_nor_keep_the_loop_alive)
{
    run_and_expect_log(clear_before_running, "kept");
}

static void use_invalid_ids(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, log_call_callback, "tick");
    ls_id valid_id = ls_set_immediate(loop, log_call_callback, "immediate");
    const ls_id ids[] = {0,          1,         valid_id - 1, valid_id + 1, valid_id + (1ULL << 32),
                         UINT32_MAX, UINT64_MAX};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        ref_unref_and_clear(loop, ids[i]);
}

Test(ids, zero_and_unallocated_ids_are_ignored)
{
    run_and_expect_log(use_invalid_ids, "tick immediate");
}

static void reuse_slot(ls_loop *loop, void *arg)
{
    ls_id stale_id = ls_set_timeout(loop, fail_if_called, nullptr, 1);
    ls_clear(loop, stale_id);
    ls_id new_id = ls_set_immediate(loop, log_call_callback, "new");
    cr_assert_eq((uint32_t)new_id, (uint32_t)stale_id, "the test needs the slot to be reused");
    cr_assert_neq(new_id, stale_id);
    ref_unref_and_clear(loop, stale_id);
}

Test(ids, a_stale_id_does_not_affect_a_reused_slot)
{
    run_and_expect_log(reuse_slot, "new");
}

static void replace_self(ls_loop *loop, void *id)
{
    ls_clear(loop, *(ls_id *)id);
    ls_set_timeout(loop, log_call_callback, "next", 1);
    ref_unref_and_clear(loop, *(ls_id *)id);
}

static void clear_running(ls_loop *loop, void *arg)
{
    static ls_id third_id;
    first_id = ls_set_timeout(loop, replace_self, &first_id, 1);
    second_id = ls_set_interval(loop, replace_self, &second_id, 1);
    third_id = ls_set_immediate(loop, replace_self, &third_id);
}

Test(ids, a_callback_may_clear_itself_and_schedule_again)
{
    run_and_expect_log(clear_running, "next next next");
}

static void clear_in_tick(ls_loop *loop, void *id)
{
    ls_next_tick(loop, clear_id, id);
}

static void clear_next_callbacks(ls_loop *loop, void *arg)
{
    ls_callback clearer = *(ls_callback *)arg;
    ls_set_timeout(loop, clearer, &first_id, 1);
    first_id = ls_set_timeout(loop, fail_if_called, nullptr, 1);
    ls_set_timeout(loop, log_call_callback, "timeout", 1);
    ls_set_immediate(loop, clearer, &second_id);
    second_id = ls_set_immediate(loop, fail_if_called, nullptr);
    ls_set_immediate(loop, log_call_callback, "immediate");
    block_ms(3);
}

static void clear_directly(ls_loop *loop, void *arg)
{
    clear_next_callbacks(loop, &(ls_callback){clear_id});
}

static void clear_from_ticks(ls_loop *loop, void *arg)
{
    clear_next_callbacks(loop, &(ls_callback){clear_in_tick});
}

Test(ids, a_callback_or_its_tick_may_clear_the_next_callback)
{
    run_and_expect_log(clear_directly, "clear timeout clear immediate");
    run_and_expect_log(clear_from_ticks, "clear timeout clear immediate");
}

static void start_interval_with_tick(ls_loop *loop, void *arg)
{
    first_id = ls_set_interval(loop, clear_in_tick, &first_id, 1);
}

Test(ids, an_interval_may_be_cleared_by_its_own_tick)
{
    run_and_expect_log(start_interval_with_tick, "clear");
}

static void schedule_only_unreferenced(ls_loop *loop, void *arg)
{
    ls_unref(loop, ls_set_timeout(loop, fail_if_called, nullptr, 1));
    ls_unref(loop, ls_set_interval(loop, fail_if_called, nullptr, 1));
    ls_unref(loop, ls_set_immediate(loop, fail_if_called, nullptr));
    block_ms(3);
    log_call("script");
}

Test(ids, unreferenced_callbacks_do_not_keep_the_loop_alive)
{
    run_and_expect_log(schedule_only_unreferenced, "script");
}

static void wake_poll(ls_loop *loop, void *arg)
{
}

static void schedule_with_referenced_timer(ls_loop *loop, void *arg)
{
    first_id = ls_set_timeout(loop, fail_if_called, nullptr, ONE_HOUR_MS);
    ls_unref(loop, ls_set_timeout(loop, log_call_callback, "timeout", 1));
    ls_unref(loop, ls_set_immediate(loop, clear_id, &first_id));
    ls_unref(loop, ls_set_interval(loop, wake_poll, nullptr, 2));
    block_ms(3);
}

Test(ids, unreferenced_callbacks_run_while_the_loop_is_alive)
{
    run_and_expect_log(schedule_with_referenced_timer, "timeout clear");
}

static void toggle_references(ls_loop *loop, void *arg)
{
    ls_id kept = ls_set_timeout(loop, log_call_callback, "kept", 5);
    ls_unref(loop, kept);
    ls_unref(loop, kept);
    ls_ref(loop, kept);
    ls_id dropped = ls_set_timeout(loop, fail_if_called, nullptr, ONE_HOUR_MS);
    ls_ref(loop, dropped);
    ls_unref(loop, dropped);
}

Test(ids, a_reference_is_a_flag_and_not_a_count)
{
    run_and_expect_log(toggle_references, "kept");
}
