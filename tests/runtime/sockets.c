#include "sockets.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

ls_tcp *listener;
ls_tcp *client;
ls_tcp *accepted;
int refusing_port;

static const char *pair_host;
static ls_callback on_paired;

static int get_descriptor(ls_tcp *tcp)
{
    int fd = -1;
    assert_ok(uv_fileno((uv_handle_t *)ls_tcp_handle(tcp), &fd));
    return fd;
}

static void on_endpoint_ready(ls_loop *loop, ls_tcp *tcp, int status, void *endpoint)
{
    static int endpoint_count;
    assert_ok(status);
    *(ls_tcp **)endpoint = tcp;
    if (++endpoint_count % 2)
        return;
    assert_ok(ls_tcp_close(listener, nullptr, nullptr));
    on_paired(loop, nullptr);
}

static void connect_pair(ls_loop *loop, void *arg)
{
    assert_ok(ls_tcp_listen(loop, &listener, pair_host, 0, on_endpoint_ready, (void *)&accepted));
    int port = ls_tcp_port(listener);
    assert_ok(ls_tcp_connect(loop, &client, pair_host, port, on_endpoint_ready, (void *)&client));
}

void run_with_socket_pair_on(const char *host, ls_callback ready, const char *expected)
{
    pair_host = host;
    on_paired = ready;
    run_and_expect_log(connect_pair, expected);
}

void run_with_socket_pair(ls_callback ready, const char *expected)
{
    run_with_socket_pair_on(LOOPBACK, ready, expected);
}

static void on_receiver(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    assert_ok(status);
    assert_ok(ls_tcp_read(tcp, receive_payload, nullptr));
    assert_ok(ls_tcp_close(listener, nullptr, nullptr));
}

void connect_to_receiver(ls_loop *loop, ls_tcp_callback on_connect)
{
    assert_ok(ls_tcp_listen(loop, &listener, LOOPBACK, 0, on_receiver, nullptr));
    assert_ok(ls_tcp_connect(loop, &client, LOOPBACK, ls_tcp_port(listener), on_connect, nullptr));
}

void reserve_port(void)
{
    struct sockaddr_in address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert_geq(fd, 0);
    assert_ok(uv_ip4_addr(LOOPBACK, 0, &address));
    assert_ok(bind(fd, (struct sockaddr *)&address, sizeof address));
    assert_ok(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}));
    refusing_port = ntohs(address.sin_port);
}

const char *get_payload(void)
{
    static char *bytes;
    if (!bytes)
        bytes = create_byte_pattern(PAYLOAD_SIZE);
    return bytes;
}

void shrink_send_buffer(ls_tcp *tcp)
{
    assert_ok(uv_send_buffer_size((uv_handle_t *)ls_tcp_handle(tcp), &(int){128 * 1024}));
}

void write_payload(ls_tcp *tcp)
{
    shrink_send_buffer(tcp);
    assert_status(ls_tcp_write(tcp, get_payload(), PAYLOAD_SIZE), LS_TCP_FULL);
}

void receive_payload(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    static size_t received;
    if (size > 0) {
        cr_assert(received + size <= PAYLOAD_SIZE && !memcmp(data, get_payload() + received, size));
        received += size;
        return;
    }
    if (size < 0)
        log_call(uv_err_name((int)size));
    else
        log_call(received == PAYLOAD_SIZE ? "all" : "part");
    assert_ok(ls_tcp_close(tcp, nullptr, nullptr));
}

void log_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    char text[64] = "end";
    if (size > 0)
        snprintf(text, sizeof text, "%.*s", (int)size, data);
    log_call(size < 0 ? uv_err_name((int)size) : text);
}

void log_status(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    log_call(status ? uv_err_name(status) : "ok");
}

void reset_connection(ls_tcp *tcp, ls_tcp *peer)
{
    struct linger zero_linger = {.l_onoff = 1};
    assert_ok(
        setsockopt(get_descriptor(tcp), SOL_SOCKET, SO_LINGER, &zero_linger, sizeof zero_linger));
    ls_tcp_abort(tcp);
    assert_status(poll(&(struct pollfd){.fd = get_descriptor(peer)}, 1, -1), 1);
}
