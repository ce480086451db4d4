/* Reading, writing and back-pressure. */
#include "sockets.h"

#include <signal.h>

SUITE(tcp_data);

enum {
    CHUNK_SIZE = 16 * 1024,
};

static int drain_count;

static void write_until_full(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    static size_t sent;
    assert_ok(status);
    cr_assert_eq(ls_tcp_handle(tcp)->write_queue_size, 0);
    for (; status == 0 && sent < PAYLOAD_SIZE; sent += CHUNK_SIZE)
        status = ls_tcp_write(tcp, get_payload() + sent, CHUNK_SIZE);
    cr_assert_leq(ls_tcp_handle(tcp)->write_queue_size, LS_TCP_HIGH_WATER + CHUNK_SIZE);
    drain_count += status == LS_TCP_FULL;
    assert_ok(status == LS_TCP_FULL ? ls_tcp_drain(tcp, write_until_full, nullptr)
                                    : ls_tcp_shutdown(tcp));
}

static void resume_reading(ls_loop *loop, void *tcp);
static bool is_paused;

static void receive_slowly(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    cr_assert_not(is_paused);
    receive_payload(loop, tcp, data, size, nullptr);
    if (size <= 0)
        return;
    is_paused = true;
    ls_tcp_pause(tcp);
    ls_set_timeout(loop, resume_reading, tcp, 1);
}

static void resume_reading(ls_loop *loop, void *tcp)
{
    is_paused = false;
    assert_ok(ls_tcp_read(tcp, receive_slowly, nullptr));
}

static void send_to_slow_reader(ls_loop *loop, void *arg)
{
    shrink_send_buffer(client);
    write_until_full(loop, client, 0, nullptr);
    resume_reading(loop, accepted);
}

Test(tcp_data, a_slow_reader_applies_backpressure_without_data_loss)
{
    run_with_socket_pair(send_to_slow_reader, "all");
    cr_assert_gt(drain_count, 0);
}

static void echo_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg);

static void resume_echo(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    assert_ok(status);
    assert_ok(ls_tcp_read(tcp, echo_data, nullptr));
}

static void echo_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    if (size <= 0) {
        assert_ok(ls_tcp_close(tcp, nullptr, nullptr));
    } else if (ls_tcp_write(tcp, data, size) == LS_TCP_FULL) {
        ls_tcp_pause(tcp);
        assert_ok(ls_tcp_drain(tcp, resume_echo, nullptr));
    }
}

static void start_round_trip(ls_loop *loop, void *arg)
{
    shrink_send_buffer(accepted);
    resume_echo(loop, accepted, 0, nullptr);
    write_payload(client);
    assert_ok(ls_tcp_shutdown(client));
    resume_reading(loop, client);
}

Test(tcp_data, a_large_payload_round_trips_through_an_echo)
{
    run_with_socket_pair(start_round_trip, "all");
}

static void drain_when_empty(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_write(client, nullptr, 0));
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
    log_call("requested");
}

Test(tcp_data, each_drain_calls_back_later_even_with_nothing_to_send)
{
    run_with_socket_pair(drain_when_empty, "requested ok ok");
}

static void reply_at_end(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    log_data(loop, tcp, data, size, nullptr);
    if (size > 0)
        return;
    assert_ok(ls_tcp_write(tcp, "response", 8));
    assert_ok(ls_tcp_close(tcp, nullptr, nullptr));
}

static void half_close(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_write(client, "request", 7));
    assert_ok(ls_tcp_shutdown(client));
    assert_status(ls_tcp_write(client, "more", 4), UV_EPIPE);
    assert_ok(ls_tcp_read(client, log_data, nullptr));
    assert_ok(ls_tcp_read(accepted, reply_at_end, nullptr));
}

Test(tcp_data, reading_continues_after_a_shutdown)
{
    run_with_socket_pair(half_close, "request end response end");
}

static void pause_permanently(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_write(client, "unread", 6));
    assert_ok(ls_tcp_read(accepted, log_data, nullptr));
    ls_tcp_pause(accepted);
    ls_tcp_pause(accepted);
    ls_set_timeout(loop, log_call_callback, "timeout", 5);
}

Test(tcp_data, a_paused_socket_neither_reads_nor_keeps_the_loop_alive)
{
    run_with_socket_pair(pause_permanently, "timeout");
}

static void replace_reader(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    log_call("header");
    assert_ok(ls_tcp_read(tcp, log_data, nullptr));
    assert_ok(ls_tcp_write(client, "body", 4));
    assert_ok(ls_tcp_shutdown(client));
}

static void change_reader(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_read(accepted, replace_reader, nullptr));
    assert_ok(ls_tcp_write(client, "h", 1));
}

Test(tcp_data, a_reader_may_replace_itself)
{
    run_with_socket_pair(change_reader, "header body end");
}

static void read_after_reset(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_read(client, log_data, nullptr));
    reset_connection(accepted, client);
}

Test(tcp_data, a_reset_ends_reading_with_an_error)
{
    run_with_socket_pair(read_after_reset, "ECONNRESET");
}

static void write_then_reset(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_write(accepted, "half", 4));
    read_after_reset(loop, nullptr);
}

Test(tcp_data, a_reset_directly_after_data_is_not_eof)
{
    run_with_socket_pair(write_then_reset, "half ECONNRESET");
}

static void write_after_reset(ls_loop *loop, void *arg)
{
    read_after_reset(loop, nullptr);
    assert_status(ls_tcp_write(client, "x", 1), UV_ECONNRESET);
    assert_status(ls_tcp_write(client, "x", 1), UV_ECONNRESET);
    assert_status(ls_tcp_drain(client, log_status, nullptr), UV_ECONNRESET);
}

Test(tcp_data, a_reset_detected_by_a_write_also_reaches_the_reader)
{
    run_with_socket_pair(write_after_reset, "ECONNRESET");
}

static void reset_with_queue(ls_loop *loop, void *arg)
{
    write_payload(client);
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
    reset_connection(accepted, client);
}

Test(tcp_data, a_reset_fails_a_waiting_drain)
{
    run_with_socket_pair(reset_with_queue, "ECONNRESET");
}

static void write_to_closed_peer(ls_loop *loop, void *arg)
{
    int status;
    assert_ok(ls_tcp_close(accepted, nullptr, nullptr));
    while ((status = ls_tcp_write(client, "x", 1)) == 0)
        block_ms(1);
    log_status(loop, client, status, nullptr);
}

Test(tcp_data, a_broken_pipe_is_an_error_and_not_a_signal)
{
    signal(SIGPIPE, SIG_DFL);
    run_with_socket_pair(write_to_closed_peer, "EPIPE");
    cr_assert_neq(signal(SIGPIPE, SIG_DFL), SIG_IGN, "child programs would inherit SIG_IGN");
}

static volatile sig_atomic_t signal_count;

static void count_signal(int signal_number)
{
    signal_count++;
}

Test(tcp_data, a_user_sigpipe_handler_is_preserved)
{
    signal(SIGPIPE, count_signal);
    run_with_socket_pair(write_to_closed_peer, "EPIPE");
    cr_assert_eq(signal_count, 1);
}

static void pass_invalid_arguments(ls_loop *loop, void *arg)
{
    assert_status(ls_tcp_read(client, nullptr, nullptr), UV_EINVAL);
    assert_status(ls_tcp_drain(client, nullptr, nullptr), UV_EINVAL);
    assert_status(ls_tcp_write(client, nullptr, 1), UV_EINVAL);
    assert_status(ls_tcp_write(client, "x", SIZE_MAX), UV_EINVAL);
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
}

Test(tcp_data, invalid_arguments_leave_the_socket_usable)
{
    run_with_socket_pair(pass_invalid_arguments, "ok");
}
