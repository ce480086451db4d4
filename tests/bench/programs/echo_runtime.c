/* An echo server on the runtime. */
#include "echo_server.h"

#include <loopscope/tcp.h>

static struct echo_totals totals;
static ls_tcp *server;

static void on_data(ls_loop *loop, ls_tcp *tcp, const char *data, ssize_t size, void *arg)
{
    totals.calls++;
    check_status((int)size, "read");
    if (size == 0) {
        ls_tcp_close(tcp, NULL, NULL);
        return;
    }
    totals.bytes += size;
    check_status(ls_tcp_write(tcp, data, size), "write");
}

static void on_connection(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
    check_status(status, "accept");
    check_status(uv_tcp_nodelay(ls_tcp_handle(tcp), 1), "nodelay");
    check_status(ls_tcp_read(tcp, on_data, NULL), "read");
    if (--totals.remaining_connections == 0)
        ls_tcp_close(server, NULL, NULL);
}

static void run_script(ls_loop *loop, void *arg)
{
    check_status(ls_tcp_listen(loop, &server, "127.0.0.1", 0, on_connection, NULL), "listen");
    echo_print_port(&totals, ls_tcp_port(server));
}

int main(int argc, char **argv)
{
    totals.remaining_connections = echo_parse_connections(argc, argv);
    check_status(ls_main(run_script, NULL), "loop");
    echo_print_totals(&totals);
    return 0;
}
