/* The lifecycle of a TCP socket: listening, connecting and closing. */
#include "socket.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static void ignore_signal(int signal_number)
{
}

/*
 * A write to a closed connection must return an error, not terminate the process. A handler, unlike
 * SIG_IGN, is not inherited across exec.
 */
static void install_sigpipe_handler(void)
{
    struct sigaction action;
    if (sigaction(SIGPIPE, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = ignore_signal, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, nullptr);
}

void ls__socket_run_task(ls_tcp *owner, const struct task *task, ls_tcp *tcp, int status)
{
    ls_loop *loop = socket_get_loop(owner);
    enum phase phase = uv_is_closing(&owner->handle) && status == UV_ECANCELED
                           ? PHASE_CLOSE
                           : loop_get_io_phase(loop);
    if (!loop_begin_call(loop, task, phase, 0))
        return;
    ((ls_tcp_callback)task->call.function)(loop, tcp, status, task->arg);
    ls__end_call(loop);
}

void ls__socket_cancel_task(ls_tcp *tcp, struct task **task)
{
    if (!*task)
        return;
    loop_trace_cancel(socket_get_loop(tcp), *task);
    tasks_release(&socket_get_loop(tcp)->tasks, *task);
    *task = nullptr;
}

static void on_closed(uv_handle_t *handle)
{
    ls_tcp *tcp = CONTAINER_OF(handle, ls_tcp, handle);
    ls_loop *loop = socket_get_loop(tcp);
    if (tcp->close_task && loop_begin_call(loop, tcp->close_task, PHASE_CLOSE, 0)) {
        tasks_release(&loop->tasks, tcp->close_task);
        task_invoke(tcp->close_task, loop);
        ls__end_call(loop);
    }
    list_remove(&tcp->resource.link);
    free(tcp);
}

static void close_socket(struct resource *resource)
{
    ls_tcp *tcp = CONTAINER_OF(resource, ls_tcp, resource);
    if (uv_is_closing(&tcp->handle))
        return;
    tcp->is_closing = true;
    /* The close callback begins to wait only now, however long the last writes took. */
    if (tcp->close_task && probes_enabled())
        loop_trace_schedule(socket_get_loop(tcp), tcp->close_task);
    uv_close(&tcp->handle, on_closed);
}

/* If `family` is AF_UNSPEC, the socket has no descriptor yet. */
static int create_socket(ls_loop *loop, unsigned family, ls_tcp **result)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_sigpipe_handler);
    ls_tcp *tcp = calloc(1, sizeof *tcp);
    int status = tcp ? uv_tcp_init_ex(&loop->uv, &tcp->uv, family) : UV_ENOMEM;
    if (status != 0) {
        free(tcp);
        return status;
    }
    tcp->resource.close = close_socket;
    list_append(&loop->resources, &tcp->resource.link);
    *result = tcp;
    return 0;
}

static void on_incoming(uv_stream_t *stream, int status)
{
    ls_tcp *server = CONTAINER_OF(stream, ls_tcp, stream);
    ls_tcp *tcp = nullptr;
    if (status == 0)
        status = create_socket(socket_get_loop(server), AF_UNSPEC, &tcp);
    if (tcp && (status = uv_accept(stream, &tcp->stream)) != 0)
        close_socket(&tcp->resource);
    ls__socket_run_task(server, server->open_task, status == 0 ? tcp : nullptr, status);
}

static void on_shutdown(uv_shutdown_t *request, int status)
{
    ls_tcp *tcp = CONTAINER_OF(request, ls_tcp, shutdown);
    tcp->is_shutting_down = false;
    if (tcp->is_closing)
        close_socket(&tcp->resource);
}

/* libuv ignores a shutdown that is requested while it connects, so it is deferred until here. */
static void finish_connecting(ls_tcp *tcp, int status)
{
    tcp->is_connecting = false;
    if (status != 0)
        tcp->write_error = status;
    if (!tcp->is_shutting_down)
        return;
    if (status != 0 || uv_shutdown(&tcp->shutdown, &tcp->stream, on_shutdown) != 0)
        on_shutdown(&tcp->shutdown, status);
}

static void on_connected(uv_connect_t *request, int status)
{
    ls_tcp *tcp = CONTAINER_OF(request, ls_tcp, connect);
    struct task *task = tcp->open_task;
    tcp->open_task = nullptr;
    finish_connecting(tcp, status);
    if (!task)
        return;
    ls__socket_run_task(tcp, task, tcp, status);
    tasks_release(&socket_get_loop(tcp)->tasks, task);
}

static int start_listening(ls_tcp *tcp, const struct sockaddr *address)
{
    int status = uv_tcp_bind(&tcp->uv, address, 0);
    return status != 0 ? status : uv_listen(&tcp->stream, SOMAXCONN, on_incoming);
}

static int start_connecting(ls_tcp *tcp, const struct sockaddr *address)
{
    tcp->is_connecting = true;
    return uv_tcp_connect(&tcp->connect, &tcp->uv, address, on_connected);
}

static int open_socket(ls_loop *loop, ls_tcp **result, const char *host, int port,
                       enum source source, struct request open_request)
{
    union address address;
    if (!result || !host || !open_request.function || port < 0 || port > UINT16_MAX)
        return UV_EINVAL;
    *result = nullptr;
    if (uv_ip4_addr(host, port, &address.v4) != 0 && uv_ip6_addr(host, port, &address.v6) != 0)
        return UV_EINVAL;
    ls_tcp *tcp = nullptr;
    int status = create_socket(loop, address.any.sa_family, &tcp);
    if (!tcp)
        return status;
    tcp->open_task = ls__schedule_io(loop, open_request, source, socket_get_fd(tcp));
    status = !tcp->open_task ? UV_ENOMEM
                             : (source == SOURCE_ACCEPT ? start_listening
                                                        : start_connecting)(tcp, &address.any);
    if (status == 0) {
        *result = tcp;
    } else {
        ls__socket_cancel_task(tcp, &tcp->open_task);
        close_socket(&tcp->resource);
    }
    return status;
}

int(ls_tcp_listen)(ls_loop *loop, ls_tcp **server, const char *host, int port,
                   ls_tcp_callback on_connection, void *arg)
{
    return open_socket(loop, server, host, port, SOURCE_ACCEPT, REQUEST(on_connection, arg));
}

int(ls_tcp_connect)(ls_loop *loop, ls_tcp **tcp, const char *host, int port,
                    ls_tcp_callback on_connect, void *arg)
{
    return open_socket(loop, tcp, host, port, SOURCE_CONNECT, REQUEST(on_connect, arg));
}

int ls_tcp_port(const ls_tcp *tcp)
{
    union address address;
    int status = uv_tcp_getsockname(&tcp->uv, &address.any, &(int){sizeof address});
    if (status != 0)
        return status;
    return ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
}

int ls_tcp_shutdown(ls_tcp *tcp)
{
    if (tcp->write_error)
        return tcp->write_error;
    if (tcp->is_shutting_down || !uv_is_writable(&tcp->stream))
        return UV_ENOTCONN;
    int status = tcp->is_connecting ? 0 : uv_shutdown(&tcp->shutdown, &tcp->stream, on_shutdown);
    tcp->is_shutting_down = status == 0;
    return status;
}

int(ls_tcp_close)(ls_tcp *tcp, ls_callback on_close, void *arg)
{
    if (tcp->is_closing)
        return UV_EALREADY;
    if (on_close) {
        tcp->close_task =
            loop_create_task(socket_get_loop(tcp), QUEUE_CLOSE, REQUEST(on_close, arg));
        if (!tcp->close_task)
            return UV_ENOMEM;
    }
    tcp->is_closing = true;
    loop_trace_hangup(socket_get_loop(tcp), tcp->open_task ? tcp->open_task : tcp->read_task);
    ls_tcp_pause(tcp);
    ls__socket_cancel_task(tcp, &tcp->open_task);
    bool has_unsent = uv_stream_get_write_queue_size(&tcp->stream) > 0;
    if (!has_unsent || !(tcp->is_shutting_down || ls_tcp_shutdown(tcp) == 0))
        close_socket(&tcp->resource);
    return 0;
}

void ls_tcp_abort(ls_tcp *tcp)
{
    ls_tcp_close(tcp, nullptr, nullptr);
    close_socket(&tcp->resource);
}

struct uv_tcp_s *ls_tcp_handle(ls_tcp *tcp)
{
    return &tcp->uv;
}
