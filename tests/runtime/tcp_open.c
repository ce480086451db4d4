/* Listening and connecting. */
#include "sockets.h"

#include <string.h>
#include <unistd.h>

SUITE(tcp_open);

static void send_hello(ls_loop *loop, void *arg)
{
    cr_assert(ls_tcp_port(client) > 0 && ls_tcp_port(client) != ls_tcp_port(accepted));
    assert_ok(ls_tcp_read(client, log_data, nullptr));
    assert_ok(ls_tcp_write(accepted, "hello", 5));
    assert_ok(ls_tcp_close(accepted, nullptr, nullptr));
}

Test(tcp_open, ipv4)
{
    run_with_socket_pair(send_hello, "hello end");
}

Test(tcp_open, ipv6)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int fd = socket(AF_INET6, SOCK_STREAM, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) != 0)
        cr_skip_test("loopback has no IPv6 address");
    close(fd);
    run_with_socket_pair_on("::1", send_hello, "hello end");
}

static void on_refused(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    log_status(loop, tcp, status, nullptr);
    assert_status(ls_tcp_write(tcp, "x", 1), UV_ECONNREFUSED);
    assert_status(ls_tcp_shutdown(tcp), UV_ECONNREFUSED);
    assert_ok(ls_tcp_close(tcp, log_call_callback, "closed"));
}

static void connect_to_refusing_port(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_connect(loop, &client, LOOPBACK, refusing_port, on_refused, nullptr));
    log_call("script");
}

Test(tcp_open, econnrefused_reaches_the_callback, .init = reserve_port)
{
    run_and_expect_log(connect_to_refusing_port, "script ECONNREFUSED closed");
}

static void queue_on_refused_socket(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_connect(loop, &client, LOOPBACK, refusing_port, log_status, nullptr));
    assert_ok(ls_tcp_write(client, "x", 1));
    assert_ok(ls_tcp_drain(client, log_status, nullptr));
    assert_ok(ls_tcp_shutdown(client));
}

Test(tcp_open, econnrefused_fails_all_queued_operations, .init = reserve_port)
{
    run_and_expect_log(queue_on_refused_socket, "ECONNREFUSED ECONNREFUSED");
}

static void write_while_connecting(ls_loop *loop, void *arg)
{
    connect_to_receiver(loop, log_status);
    write_payload(client);
    assert_ok(ls_tcp_shutdown(client));
}

Test(tcp_open, writes_wait_for_the_connection)
{
    run_and_expect_log(write_while_connecting, "ok all");
}

static void shut_down_while_connecting(ls_loop *loop, void *arg)
{
    connect_to_receiver(loop, log_status);
    assert_ok(ls_tcp_shutdown(client));
    assert_status(ls_tcp_shutdown(client), UV_ENOTCONN);
    assert_status(ls_tcp_write(client, "x", 1), UV_EPIPE);
}

Test(tcp_open, a_shutdown_with_nothing_written_waits_for_the_connection)
{
    run_and_expect_log(shut_down_while_connecting, "ok part");
}

static void listen_twice(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_listen(loop, &listener, LOOPBACK, 0, log_status, nullptr));
    int port = ls_tcp_port(listener);
    ls_tcp *second = listener;
    assert_status(ls_tcp_listen(loop, &second, LOOPBACK, port, log_status, nullptr), UV_EADDRINUSE);
    cr_assert_null(second);
    assert_ok(ls_tcp_close(listener, log_call_callback, "closed"));
}

Test(tcp_open, an_address_in_use_fails_synchronously)
{
    run_and_expect_log(listen_twice, "closed");
}

static void pass_invalid_arguments(ls_loop *loop, void *arg)
{
    assert_status(ls_tcp_listen(loop, &listener, "localhost", 0, log_status, nullptr), UV_EINVAL);
    assert_status(ls_tcp_listen(loop, &listener, nullptr, 0, log_status, nullptr), UV_EINVAL);
    assert_status(ls_tcp_listen(loop, &listener, LOOPBACK, -1, log_status, nullptr), UV_EINVAL);
    assert_status(ls_tcp_listen(loop, &listener, LOOPBACK, 65536, log_status, nullptr), UV_EINVAL);
    assert_status(ls_tcp_listen(loop, &listener, LOOPBACK, 0, nullptr, nullptr), UV_EINVAL);
    assert_status(ls_tcp_listen(loop, nullptr, LOOPBACK, 0, log_status, nullptr), UV_EINVAL);

    assert_ok(ls_tcp_listen(loop, &listener, LOOPBACK, 0, log_status, nullptr));
    assert_status(ls_tcp_read(listener, log_data, nullptr), UV_ENOTCONN);
    assert_status(ls_tcp_write(listener, "x", 1), UV_EPIPE);
    assert_status(ls_tcp_shutdown(listener), UV_ENOTCONN);
    uv_unref((uv_handle_t *)ls_tcp_handle(listener));
}

Test(tcp_open, invalid_arguments_and_io_on_a_listener_are_rejected)
{
    run_and_expect_log(pass_invalid_arguments, "");
}

enum {
    CLIENT_COUNT = 50,
};

static int reply_count;

static void echo_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    assert_ok(size > 0 ? ls_tcp_write(tcp, data, size) : ls_tcp_close(tcp, nullptr, nullptr));
}

static void start_echo(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    assert_ok(status);
    assert_ok(ls_tcp_read(tcp, echo_data, nullptr));
}

static void check_reply(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *sent)
{
    cr_assert(size == 1 && *data == *(char *)sent);
    assert_ok(ls_tcp_close(tcp, nullptr, nullptr));
    if (++reply_count == CLIENT_COUNT)
        assert_ok(ls_tcp_close(listener, nullptr, nullptr));
}

static void send_request(ls_loop *loop, ls_tcp *tcp, int status, void *byte)
{
    assert_ok(status);
    assert_ok(ls_tcp_write(tcp, byte, 1));
    assert_ok(ls_tcp_read(tcp, check_reply, byte));
}

static void connect_many_clients(ls_loop *loop, void *arg)
{
    static char bytes[CLIENT_COUNT];
    assert_ok(ls_tcp_listen(loop, &listener, LOOPBACK, 0, start_echo, nullptr));
    for (int i = 0; i < CLIENT_COUNT; i++) {
        bytes[i] = (char)i;
        assert_ok(ls_tcp_connect(loop, &client, LOOPBACK, ls_tcp_port(listener), send_request,
                                 &bytes[i]));
    }
}

Test(tcp_open, each_of_many_clients_gets_its_own_echo)
{
    run_script(connect_many_clients);
    cr_assert_eq(reply_count, CLIENT_COUNT);
}
