/* Stopping a loop that has pending work. run_script() checks that nothing leaks. */
#include "sockets.h"

#include <loopscope/file.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    JOB_COUNT = 10, /* more than the pool has threads, so some are still queued at the stop */
};

static int pipe_fds[2];
static uv_sem_t loop_stopped;
static atomic_int work_count;

static void set_up_suite(void)
{
    assert_ok(pipe(pipe_fds));
    assert_ok(uv_sem_init(&loop_stopped, 0));
}

TestSuite(stop, .init = set_up_suite, .timeout = 30);

static void work_after_stop(void *arg)
{
    uv_sem_wait(&loop_stopped);
    work_count++;
}

static void fail_on_event(ls_loop *loop, int fd, int events, void *arg)
{
    fail_if_called(loop, nullptr);
}

static void fail_on_file(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    fail_if_called(loop, nullptr);
}

static void leave_sockets_busy(ls_loop *loop)
{
    ls_tcp *server;
    ls_tcp *connecting[2];
    assert_ok(ls_tcp_listen(loop, &server, LOOPBACK, 0, log_status, nullptr));
    int port = ls_tcp_port(server);
    for (int i = 0; i < 2; i++) {
        assert_ok(ls_tcp_connect(loop, &connecting[i], LOOPBACK, port, log_status, nullptr));
        assert_ok(ls_tcp_write(connecting[i], "x", 1));
        assert_ok(ls_tcp_drain(connecting[i], log_status, nullptr));
    }
    assert_ok(ls_tcp_close(connecting[0], fail_if_called, nullptr));
}

static void stop_with_all_open(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, fail_if_called, nullptr);
    ls_queue_microtask(loop, fail_if_called, nullptr);
    ls_set_immediate(loop, fail_if_called, nullptr);
    ls_set_timeout(loop, fail_if_called, nullptr, 1);
    ls_set_interval(loop, fail_if_called, nullptr, ONE_HOUR_MS);
    ls_watch(loop, pipe_fds[1], LS_WRITABLE, fail_on_event, nullptr);
    ls_read_file(loop, "/proc/self/status", fail_on_file, nullptr);
    for (int i = 0; i < JOB_COUNT; i++)
        ls_queue_work(loop, work_after_stop, fail_if_called, nullptr);
    leave_sockets_busy(loop);
    block_ms(2); /* makes the 1 ms timeout overdue */
    ls_stop(loop);
    for (int i = 0; i < JOB_COUNT; i++)
        uv_sem_post(&loop_stopped);
    log_call("stopped");
}

Test(stop, in_the_script_and_every_queued_job_still_runs)
{
    run_and_expect_log(stop_with_all_open, "stopped");
    cr_assert_eq(work_count, JOB_COUNT);
}

static void stop_in_tick(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, stop_with_all_open, nullptr);
    ls_next_tick(loop, fail_if_called, nullptr);
}

static void stop_in_microtask(ls_loop *loop, void *arg)
{
    ls_queue_microtask(loop, stop_with_all_open, nullptr);
    ls_queue_microtask(loop, fail_if_called, nullptr);
}

Test(stop, in_a_tick_or_microtask)
{
    run_and_expect_log(stop_in_tick, "stopped");
    run_and_expect_log(stop_in_microtask, "stopped");
}

static void stop_in_timer(ls_loop *loop, void *arg)
{
    ls_set_interval(loop, stop_with_all_open, nullptr, 1);
    ls_set_timeout(loop, fail_if_called, nullptr, 1);
    block_ms(3);
}

Test(stop, in_the_timers_phase)
{
    run_and_expect_log(stop_in_timer, "stopped");
}

static void stop_with_full_socket(ls_loop *loop, void *arg)
{
    write_payload(client);
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
    assert_ok(ls_tcp_read(accepted, log_data, nullptr));
    stop_with_all_open(loop, nullptr);
}

Test(stop, in_the_poll_phase)
{
    run_with_socket_pair(stop_with_full_socket, "stopped");
}

static void stop_on_drain(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    stop_with_all_open(loop, nullptr);
}

static void drain_twice(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_drain(client, stop_on_drain, nullptr));
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
}

static void stop_in_pending(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, drain_twice, nullptr);
}

Test(stop, in_the_pending_phase)
{
    run_with_socket_pair(stop_in_pending, "stopped");
}

static void stop_in_immediate(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, stop_with_all_open, nullptr);
    ls_set_immediate(loop, fail_if_called, nullptr);
}

Test(stop, in_the_check_phase)
{
    run_and_expect_log(stop_in_immediate, "stopped");
}

static void stop_in_close(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_close(client, stop_with_all_open, nullptr));
    assert_ok(ls_tcp_close(accepted, stop_with_all_open, nullptr));
}

Test(stop, in_the_close_phase)
{
    run_with_socket_pair(stop_in_close, "stopped");
}
