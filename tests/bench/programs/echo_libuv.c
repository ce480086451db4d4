/*
 * The fastest echo server that plain libuv allows: one static buffer, and no write requests. The
 * client keeps one small message in flight, so the kernel always accepts a whole reply.
 */
#include "echo_server.h"

static struct echo_totals totals;

static void provide_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    static char bytes[64 * 1024];
    *buffer = (uv_buf_t){.base = bytes, .len = sizeof bytes};
}

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    if (size == 0)
        return;
    totals.calls++;
    if (size == UV_EOF) {
        uv_close((uv_handle_t *)stream, on_closed);
        return;
    }
    check_status((int)size, "read");
    totals.bytes += size;
    if (uv_try_write(stream, &(uv_buf_t){.base = buffer->base, .len = size}, 1) != size)
        errx(1, "uv_try_write() wrote a partial reply");
}

static void on_connection(uv_stream_t *server, int status)
{
    check_status(status, "accept");
    uv_tcp_t *tcp = malloc(sizeof *tcp);
    check_status(tcp ? uv_tcp_init(server->loop, tcp) : UV_ENOMEM, "accept");
    check_status(uv_accept(server, (uv_stream_t *)tcp), "accept");
    check_status(uv_tcp_nodelay(tcp, 1), "nodelay");
    check_status(uv_read_start((uv_stream_t *)tcp, provide_buffer, on_read), "read");
    if (--totals.remaining_connections == 0)
        uv_close((uv_handle_t *)server, NULL);
}

int main(int argc, char **argv)
{
    static uv_tcp_t server;
    struct sockaddr_in address;
    int size = sizeof address;
    totals.remaining_connections = echo_parse_connections(argc, argv);
    check_status(uv_ip4_addr("127.0.0.1", 0, &address), "address");
    check_status(uv_tcp_init(uv_default_loop(), &server), "socket");
    check_status(uv_tcp_bind(&server, (struct sockaddr *)&address, 0), "bind");
    check_status(uv_listen((uv_stream_t *)&server, SOMAXCONN, on_connection), "listen");
    check_status(uv_tcp_getsockname(&server, (struct sockaddr *)&address, &size), "port");
    echo_print_port(&totals, ntohs(address.sin_port));
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    echo_print_totals(&totals);
    return 0;
}
