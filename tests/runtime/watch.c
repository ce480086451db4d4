/* Watching descriptors. */
#include "harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static int pipe_fds[2];
static ls_id watches[2];

static void open_pipe(void)
{
    assert_ok(pipe(pipe_fds));
}

TestSuite(watch, .init = open_pipe, .timeout = 30);

static void read_one_byte(ls_loop *loop, int fd, int events, void *id)
{
    char text[2] = "";
    cr_assert(fd == pipe_fds[0] && events == LS_READABLE);
    if (read(fd, text, 1) == 1) {
        log_call(text);
        return;
    }
    log_call("end");
    ls_clear(loop, *(ls_id *)id);
}

static void write_and_close(ls_loop *loop, void *arg)
{
    assert_status(write(pipe_fds[1], "abc", 3), 3);
    close(pipe_fds[1]);
}

static void watch_reader(ls_loop *loop, void *arg)
{
    watches[0] = ls_watch(loop, pipe_fds[0], LS_READABLE, read_one_byte, &watches[0]);
    cr_assert(fcntl(pipe_fds[0], F_GETFL) & O_NONBLOCK);
    ls_set_timeout(loop, write_and_close, nullptr, 2);
}

Test(watch, calls_back_while_data_is_left_and_leaves_the_descriptor_open)
{
    run_and_expect_log(watch_reader, "a b c end");
    assert_ok(close(pipe_fds[0]));
}

static void clear_both(ls_loop *loop, int fd, int events, void *arg)
{
    log_call(events == LS_WRITABLE ? "writable" : "other");
    ls_clear(loop, watches[0]);
    ls_clear(loop, watches[1]);
}

static void watch_two_ready_descriptors(ls_loop *loop, void *arg)
{
    for (int i = 0; i < 2; i++)
        watches[i] = ls_watch(loop, pipe_fds[i], LS_READABLE | LS_WRITABLE, clear_both, nullptr);
}

Test(watch, a_cleared_watch_drops_an_event_already_polled)
{
    assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, pipe_fds));
    run_and_expect_log(watch_two_ready_descriptors, "writable");
}

static void log_error(ls_loop *loop, int fd, int events, void *arg)
{
    log_call(events < 0 ? "error" : "ready");
    ls_unref(loop, watches[0]);
    ls_set_timeout(loop, log_call_callback, "later", 3);
}

static void watch_broken_pipe(ls_loop *loop, void *arg)
{
    close(pipe_fds[0]);
    watches[0] = ls_watch(loop, pipe_fds[1], LS_WRITABLE, log_error, nullptr);
}

Test(watch, an_error_is_the_last_call)
{
    run_and_expect_log(watch_broken_pipe, "error later");
}

static void watch_again(ls_loop *loop, void *arg)
{
    ls_clear(loop, ls_watch(loop, pipe_fds[1], LS_WRITABLE, log_error, nullptr));
    watches[1] = ls_watch(loop, pipe_fds[1], LS_WRITABLE, clear_both, nullptr);
    ls_unref(loop, watches[1]);
    ls_ref(loop, watches[1]);
    ls_unref(loop, ls_watch(loop, pipe_fds[0], LS_READABLE, log_error, nullptr));
}

Test(watch, may_be_replaced_and_keeps_the_loop_alive_only_while_referenced)
{
    run_and_expect_log(watch_again, "writable");
}

static int get_watch_errno(ls_loop *loop, int fd, int events, ls_watch_callback callback)
{
    return ls_watch(loop, fd, events, callback, nullptr) == 0 ? errno : 0;
}

static void pass_invalid_arguments(ls_loop *loop, void *arg)
{
    int file = open("/proc/self/exe", O_RDONLY);
    assert_status(get_watch_errno(loop, file, LS_READABLE, log_error), EPERM);
    close(file);
    assert_status(get_watch_errno(loop, file, LS_READABLE, log_error), EBADF);
    assert_status(get_watch_errno(loop, -1, LS_READABLE, log_error), EBADF);
    assert_status(get_watch_errno(loop, pipe_fds[0], 0, log_error), EINVAL);
    assert_status(get_watch_errno(loop, pipe_fds[0], 4, log_error), EINVAL);
    assert_status(get_watch_errno(loop, pipe_fds[0], LS_READABLE, nullptr), EINVAL);
    ls_unref(loop, ls_watch(loop, pipe_fds[0], LS_READABLE, log_error, nullptr));
    assert_status(get_watch_errno(loop, pipe_fds[0], LS_READABLE, log_error), EEXIST);
}

Test(watch, failures_set_errno)
{
    run_and_expect_log(pass_invalid_arguments, "");
}
