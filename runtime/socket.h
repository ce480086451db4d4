/* The state of a TCP socket, shared by tcp.c (lifecycle) and tcp_stream.c (data transfer). */
#pragma once

#include "internal.h"

#include <loopscope/tcp.h>

struct ls_tcp {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_tcp_t uv;
    };
    struct resource resource;
    uv_connect_t connect;
    uv_shutdown_t shutdown;
    struct task *open_task; /* on_connection, or on_connect until it has run */
    struct task *read_task;
    struct task *close_task;
    int write_error;
    bool is_connecting;
    bool is_closing;
    bool is_shutting_down; /* requested and not complete; deferred while connecting */
};

static inline ls_loop *socket_get_loop(const ls_tcp *tcp)
{
    return get_loop_from_uv(tcp->handle.loop);
}

static inline int socket_get_fd(const ls_tcp *tcp)
{
    int fd = -1;
    uv_fileno(&tcp->handle, &fd);
    return fd;
}

/* Runs a task whose callback is an ls_tcp_callback. */
void ls__socket_run_task(ls_tcp *owner, const struct task *task, ls_tcp *tcp, int status);

/* Cancels and releases `*task`, unless it is NULL, and sets it to NULL. */
void ls__socket_cancel_task(ls_tcp *tcp, struct task **task);
