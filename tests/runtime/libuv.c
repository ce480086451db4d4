/* The program's own libuv handles and requests on the loop's uv_loop_t. */
#include "sockets.h"

#include <unistd.h>

SUITE(libuv);

static ls_loop *current_loop;
static uv_timer_t timer;

static void start_timer(ls_loop *loop, uv_timer_cb callback, uint64_t repeat_ms)
{
    current_loop = loop;
    assert_ok(uv_timer_init(ls_uv_loop(loop), &timer));
    assert_ok(uv_timer_start(&timer, callback, 1, repeat_ms));
}

static void log_and_queue_ticks(ls_loop *loop, void *label)
{
    log_call(label);
    ls_queue_microtask(loop, log_call_callback, "microtask");
    ls_next_tick(loop, log_call_callback, "tick");
    assert_status(ls_call(loop, fail_if_called, nullptr), UV_EBUSY);
}

static void call_into_loop(uv_timer_t *handle)
{
    assert_status(ls_call(current_loop, nullptr, nullptr), UV_EINVAL);
    assert_ok(ls_call(current_loop, log_and_queue_ticks, "call"));
    log_call("returned");
}

static void start_libuv_timer(ls_loop *loop, void *arg)
{
    start_timer(loop, call_into_loop, 0);
}

Test(libuv, ls_call_runs_synchronously_and_drains_ticks)
{
    run_and_expect_log(start_libuv_timer, "call tick microtask returned");
    cr_assert(uv_is_closing((uv_handle_t *)&timer));
}

static void queue_without_call(void)
{
    ls_queue_microtask(current_loop, log_call_callback, "microtask");
    ls_next_tick(current_loop, log_call_callback, "tick");
}

static void queue_in_timer(uv_timer_t *handle)
{
    ls_set_immediate(current_loop, log_call_callback, "immediate");
    queue_without_call();
}

static void queue_ticks_outside_call(ls_loop *loop, void *arg)
{
    start_timer(loop, queue_in_timer, 0);
}

Test(libuv, ticks_queued_outside_a_call_run_before_the_next_phase)
{
    run_and_expect_log(queue_ticks_outside_call, "tick microtask immediate");
}

static void schedule_more(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, log_call_callback, "timeout", 1);
}

static void queue_in_close(uv_handle_t *handle)
{
    queue_without_call();
    ls_queue_microtask(current_loop, schedule_more, nullptr);
}

static void queue_ticks_on_close(ls_loop *loop, void *arg)
{
    start_timer(loop, call_into_loop, 0);
    uv_close((uv_handle_t *)&timer, queue_in_close);
}

Test(libuv, ticks_from_the_last_callback_run_and_may_keep_the_loop_alive)
{
    run_and_expect_log(queue_ticks_on_close, "tick microtask timeout");
}

static void stop_libuv(uv_timer_t *handle)
{
    log_call("stop");
    uv_stop(handle->loop);
}

static void start_stopping_timer(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, fail_if_called, nullptr, ONE_HOUR_MS);
    start_timer(loop, stop_libuv, ONE_HOUR_MS);
}

Test(libuv, uv_stop_ends_the_loop)
{
    run_and_expect_log(start_stopping_timer, "stop");
}

static uv_async_t async_handle;
static uv_thread_t sender_thread;

static void send_async(void *arg)
{
    uv_async_send(&async_handle);
}

static void on_async(uv_async_t *handle)
{
    assert_ok(ls_call(current_loop, log_call_callback, "async"));
    assert_ok(uv_thread_join(&sender_thread));
    uv_close((uv_handle_t *)handle, nullptr);
}

static void wait_for_thread(ls_loop *loop, void *arg)
{
    current_loop = loop;
    assert_ok(uv_async_init(ls_uv_loop(loop), &async_handle, on_async));
    assert_ok(uv_thread_create(&sender_thread, send_async, nullptr));
}

Test(libuv, another_thread_reaches_the_loop_through_an_async_handle)
{
    run_and_expect_log(wait_for_thread, "async");
}

/* The callback of the program's own request still runs while a stopped loop shuts down. */

static ls_callback late_callback;
static ls_id watch;
static int pipe_fds[2];
static uv_sem_t handles_closed;

static void wait_for_handles_to_close(uv_work_t *request)
{
    uv_sem_wait(&handles_closed);
}

/* libuv runs this in the same pass as the close callbacks of the runtime's handles. */
static void signal_handles_closed(uv_handle_t *handle)
{
    uv_sem_post(&handles_closed);
}

static void after_work(uv_work_t *request, int status)
{
    assert_status(ls_call(current_loop, fail_if_called, nullptr), UV_ECANCELED);
    late_callback(current_loop, nullptr);
    log_call("late");
}

static void fail_on_event(ls_loop *loop, int fd, int events, void *arg)
{
    fail_if_called(loop, nullptr);
}

static void stop_with_request(ls_loop *loop, void *arg)
{
    static uv_work_t request;
    static uv_idle_t idle;
    current_loop = loop;
    assert_ok(uv_sem_init(&handles_closed, 0));
    assert_ok(uv_idle_init(ls_uv_loop(loop), &idle));
    uv_close((uv_handle_t *)&idle, signal_handles_closed);
    watch = ls_watch(loop, pipe_fds[0], LS_READABLE, fail_on_event, nullptr);
    assert_ok(uv_queue_work(ls_uv_loop(loop), &request, wait_for_handles_to_close, after_work));
    ls_stop(loop);
}

static void run_after_stop(ls_callback callback)
{
    assert_ok(pipe(pipe_fds));
    late_callback = callback;
    run_and_expect_log(stop_with_request, "late");
}

static void schedule_each(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, fail_if_called, nullptr);
    ls_set_timeout(loop, fail_if_called, nullptr, 1);
    ls_set_immediate(loop, fail_if_called, nullptr);
    ls_queue_work(loop, do_nothing, fail_if_called, nullptr);
}

Test(libuv, tasks_scheduled_during_shutdown_are_dropped)
{
    run_after_stop(schedule_each);
}

static void open_each(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_listen(loop, &listener, LOOPBACK, 0, log_status, nullptr));
    cr_assert(ls_watch(loop, pipe_fds[1], LS_WRITABLE, fail_on_event, nullptr));
    start_timer(loop, stop_libuv, 0);
    assert_ok(uv_timer_start(&timer, stop_libuv, ONE_HOUR_MS, 0));
}

Test(libuv, handles_opened_during_shutdown_are_closed)
{
    run_after_stop(open_each);
}

static void clear_watch(ls_loop *loop, void *arg)
{
    ls_unref(loop, watch);
    ls_clear(loop, watch);
}

Test(libuv, a_watch_may_be_cleared_during_shutdown)
{
    run_after_stop(clear_watch);
}
