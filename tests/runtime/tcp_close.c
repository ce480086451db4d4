/* Closing and aborting. */
#include "sockets.h"

#include <string.h>

SUITE(tcp_close);

static void on_close_with_tick(ls_loop *loop, void *arg)
{
    log_call("closed");
    ls_next_tick(loop, log_call_callback, "tick");
}

static void close_from_poll(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_close(client, on_close_with_tick, nullptr));
    assert_ok(ls_tcp_close(accepted, on_close_with_tick, nullptr));
    ls_set_timeout(loop, log_call_callback, "timeout", 1);
    ls_set_immediate(loop, log_call_callback, "immediate");
    block_ms(3);
}

Test(tcp_close, callbacks_run_between_immediates_and_timers)
{
    run_with_socket_pair(close_from_poll, "immediate closed tick closed tick timeout");
}

static void use_while_closing(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_read(client, log_data, nullptr));
    assert_ok(ls_tcp_write(accepted, "unread", 6));
    assert_ok(ls_tcp_close(client, log_call_callback, "closed"));
    assert_status(ls_tcp_close(client, fail_if_called, nullptr), UV_EALREADY);
    assert_status(ls_tcp_write(client, "x", 1), UV_EPIPE);
    assert_status(ls_tcp_drain(client, log_status, nullptr), UV_EPIPE);
    assert_status(ls_tcp_read(client, log_data, nullptr), UV_EINVAL);
    assert_status(ls_tcp_shutdown(client), UV_ENOTCONN);
    ls_tcp_pause(client);
    ls_tcp_abort(client);
}

Test(tcp_close, a_closing_socket_rejects_further_operations)
{
    run_with_socket_pair(use_while_closing, "closed");
}

static void start_receiving(ls_loop *loop, void *arg)
{
    log_call("reading");
    assert_ok(ls_tcp_read(accepted, receive_payload, nullptr));
}

static bool is_closed;

static void mark_closed(ls_loop *loop, void *arg)
{
    cr_assert(strstr(get_call_log(), "reading"), "closed before the peer had read anything");
    is_closed = true;
}

static void close_with_unsent(ls_loop *loop, void *arg)
{
    write_payload(client);
    assert_ok(ls_tcp_close(client, mark_closed, nullptr));
    ls_set_timeout(loop, start_receiving, nullptr, 5);
}

Test(tcp_close, unsent_data_is_sent_first)
{
    run_with_socket_pair(close_with_unsent, "reading all");
    cr_assert(is_closed);
}

static void close_after_shutdown(ls_loop *loop, void *arg)
{
    write_payload(client);
    assert_ok(ls_tcp_shutdown(client));
    assert_ok(ls_tcp_close(client, mark_closed, nullptr));
    start_receiving(loop, nullptr);
}

Test(tcp_close, unsent_data_is_sent_after_a_shutdown_too)
{
    run_with_socket_pair(close_after_shutdown, "reading all");
    cr_assert(is_closed);
}

static void close_then_reset(ls_loop *loop, void *arg)
{
    write_payload(client);
    write_payload(client);
    assert_ok(ls_tcp_close(client, log_call_callback, "closed"));
    reset_connection(accepted, client);
}

Test(tcp_close, finishes_when_the_peer_resets_instead_of_reading)
{
    run_with_socket_pair(close_then_reset, "closed");
}

static void abort_with_unsent(ls_loop *loop, void *arg)
{
    write_payload(client);
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
    assert_ok(ls_tcp_close(client, start_receiving, nullptr));
    ls_tcp_abort(client);
}

Test(tcp_close, an_abort_drops_the_rest_and_keeps_the_callbacks)
{
    run_with_socket_pair(abort_with_unsent, "ECANCELED reading part");
}

static void close_while_connecting(ls_loop *loop, void *arg)
{
    connect_to_receiver(loop, log_status);
    write_payload(client);
    assert_ok(ls_tcp_close(client, nullptr, nullptr));
}

Test(tcp_close, while_connecting_sends_queued_writes_without_on_connect)
{
    run_and_expect_log(close_while_connecting, "all");
}

static void close_while_refused(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_connect(loop, &client, LOOPBACK, refusing_port, log_status, nullptr));
    assert_ok(ls_tcp_write(client, "x", 1));
    assert_ok(ls_tcp_close(client, log_call_callback, "closed"));
}

static void abort_while_connecting(ls_loop *loop, void *arg)
{
    close_while_refused(loop, nullptr);
    ls_tcp_abort(client);
}

static void close_with_nothing_queued(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_connect(loop, &client, LOOPBACK, refusing_port, log_status, nullptr));
    assert_ok(ls_tcp_close(client, log_call_callback, "closed"));
}

Test(tcp_close, finishes_when_the_connection_is_never_made, .init = reserve_port)
{
    run_and_expect_log(close_while_refused, "closed");
    run_and_expect_log(abort_while_connecting, "closed");
    run_and_expect_log(close_with_nothing_queued, "closed");
}

static void close_in_drain(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    assert_ok(status);
    assert_ok(ls_tcp_close(tcp, mark_closed, nullptr));
}

static void drain_then_close(ls_loop *loop, void *arg)
{
    write_payload(client);
    assert_ok(ls_tcp_drain(client, close_in_drain, nullptr));
    start_receiving(loop, nullptr);
}

Test(tcp_close, from_a_drain_callback)
{
    run_with_socket_pair(drain_then_close, "reading all");
    cr_assert(is_closed);
}
