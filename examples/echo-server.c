/*
 * A TCP echo server on 127.0.0.1. Usage: echo-server [PORT]; by default it takes a free port.
 *
 * A client that sends faster than it reads cannot fill the server's memory: the server stops
 * reading from it until the replies have gone out.
 */
#include <loopscope/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#define HOST "127.0.0.1"

struct server {
    int port;
    int status;
};

static void echo(ls_loop *loop, ls_tcp *client, const char *data, ssize_t size, void *arg);

static void resume_reading(ls_loop *loop, ls_tcp *client, int status, void *arg)
{
    if (status != 0 || ls_tcp_read(client, echo, NULL) != 0)
        ls_tcp_abort(client);
}

static int send_reply(ls_tcp *client, const char *data, size_t size)
{
    int status = ls_tcp_write(client, data, size);
    if (status != LS_TCP_FULL)
        return status;
    ls_tcp_pause(client);
    return ls_tcp_drain(client, resume_reading, NULL);
}

static void echo(ls_loop *loop, ls_tcp *client, const char *data, ssize_t size, void *arg)
{
    if (size == 0)
        ls_tcp_close(client, NULL, NULL); /* the replies still go out */
    else if (size < 0 || send_reply(client, data, size) != 0)
        ls_tcp_abort(client);
}

static void accept_client(ls_loop *loop, ls_tcp *client, int status, void *arg)
{
    if (status != 0) {
        fprintf(stderr, "echo-server: cannot accept: %s\n", uv_strerror(status));
        return;
    }
    uv_tcp_nodelay(ls_tcp_handle(client), 1);
    resume_reading(loop, client, 0, NULL);
}

static void serve(ls_loop *loop, void *arg)
{
    struct server *server = arg;
    ls_tcp *listener;
    server->status = ls_tcp_listen(loop, &listener, HOST, server->port, accept_client, NULL);
    if (server->status != 0)
        return;
    printf("listening on " HOST ":%d\n", ls_tcp_port(listener));
    fflush(stdout);
}

/* The port, or -1. */
static int parse_port(const char *text)
{
    char *end;
    long port = strtol(text, &end, 10);
    return end != text && *end == '\0' && port >= 0 && port <= UINT16_MAX ? (int)port : -1;
}

int main(int argc, char **argv)
{
    struct server server = {.port = argc > 1 ? parse_port(argv[1]) : 0};
    if (argc > 2 || server.port < 0) {
        fputs("usage: echo-server [PORT]\n", stderr);
        return 2;
    }
    int status = ls_main(serve, &server);
    if (status == 0)
        status = server.status;
    if (status != 0)
        fprintf(stderr, "echo-server: cannot listen: %s\n", uv_strerror(status));
    return status != 0;
}
