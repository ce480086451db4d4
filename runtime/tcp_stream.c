/* Data transfer on a TCP socket: reading, and writing with back-pressure. */
#include "socket.h"

#include <stdlib.h>
#include <string.h>

enum {
    READ_BUFFER_SIZE = 64 * 1024,
};

/* Bytes that the kernel has not accepted yet. An empty write is the marker of ls_tcp_drain(). */
struct queued_write {
    uv_write_t uv;
    struct task *on_drain;
    char data[];
};

/* One buffer serves all of a loop's sockets: each read is consumed before the next one. */
static void get_read_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    ls_loop *loop = get_loop_from_uv(handle->loop);
    if (!loop->read_buffer)
        loop->read_buffer = malloc(READ_BUFFER_SIZE);
    *buffer = (uv_buf_t){.base = loop->read_buffer, .len = READ_BUFFER_SIZE};
}

/*
 * A reset must not be reported as EOF. libuv reports EOF without another read if a reset directly
 * follows data, and the kernel reports EOF once a write has consumed the error.
 */
static int get_eof_status(const ls_tcp *tcp)
{
    int error = 0;
    getsockopt(socket_get_fd(tcp), SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return error == ECONNRESET || tcp->write_error == UV_ECONNRESET ? UV_ECONNRESET : 0;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    ls_tcp *tcp = CONTAINER_OF(stream, ls_tcp, stream);
    ls_loop *loop = socket_get_loop(tcp);
    if (size == 0 || !loop_begin_call(loop, tcp->read_task, PHASE_POLL, 0))
        return;
    struct request request = task_get_request(tcp->read_task);
    if (size < 0)
        ls_tcp_pause(tcp);
    ((ls_tcp_data_callback)request.function)(loop, tcp, size > 0 ? buffer->base : nullptr,
                                             size == UV_EOF ? get_eof_status(tcp) : size,
                                             request.arg);
    ls__end_call(loop);
}

int(ls_tcp_read)(ls_tcp *tcp, ls_tcp_data_callback on_data, void *arg)
{
    if (!on_data || tcp->is_closing)
        return UV_EINVAL;
    ls_tcp_pause(tcp);
    tcp->read_task = ls__schedule_io(socket_get_loop(tcp), REQUEST(on_data, arg), SOURCE_READ,
                                     socket_get_fd(tcp));
    int status = tcp->read_task ? uv_read_start(&tcp->stream, get_read_buffer, on_read) : UV_ENOMEM;
    if (status != 0)
        ls__socket_cancel_task(tcp, &tcp->read_task);
    return status;
}

void ls_tcp_pause(ls_tcp *tcp)
{
    uv_read_stop(&tcp->stream);
    ls__socket_cancel_task(tcp, &tcp->read_task);
}

static void on_written(uv_write_t *uv, int status)
{
    struct queued_write *write = CONTAINER_OF(uv, struct queued_write, uv);
    ls_tcp *tcp = CONTAINER_OF(uv->handle, ls_tcp, stream);
    if (!tcp->write_error)
        tcp->write_error = status;
    if (write->on_drain) {
        ls__socket_run_task(tcp, write->on_drain, tcp, tcp->write_error);
        tasks_release(&socket_get_loop(tcp)->tasks, write->on_drain);
    }
    free(write);
}

static int queue_write(ls_tcp *tcp, const char *data, size_t size, struct task *on_drain)
{
    struct queued_write *write = malloc(sizeof *write + size);
    if (!write)
        return UV_ENOMEM;
    write->on_drain = on_drain;
    uv_buf_t buffer = {.base = memcpy(write->data, data, size), .len = size};
    int status = uv_write(&write->uv, &tcp->stream, &buffer, 1, on_written);
    if (status != 0)
        free(write);
    return status;
}

static int send_or_queue(ls_tcp *tcp, const char *data, size_t size)
{
    int sent = uv_try_write(&tcp->stream, &(uv_buf_t){.base = (char *)data, .len = size}, 1);
    if (sent == UV_EAGAIN)
        sent = 0;
    if (sent < 0)
        return sent;
    return (size_t)sent == size ? 0 : queue_write(tcp, data + sent, size - sent, nullptr);
}

static int get_write_error(const ls_tcp *tcp)
{
    if (tcp->write_error)
        return tcp->write_error;
    bool is_ending = tcp->is_closing || tcp->is_shutting_down;
    return is_ending || !uv_is_writable(&tcp->stream) ? UV_EPIPE : 0;
}

int ls_tcp_write(ls_tcp *tcp, const void *data, size_t size)
{
    int status = (size && !data) || size > SSIZE_MAX ? UV_EINVAL : get_write_error(tcp);
    if (status != 0)
        return status;
    if (size > 0 && (tcp->write_error = send_or_queue(tcp, data, size)) != 0)
        return tcp->write_error;
    return uv_stream_get_write_queue_size(&tcp->stream) > LS_TCP_HIGH_WATER ? LS_TCP_FULL : 0;
}

int(ls_tcp_drain)(ls_tcp *tcp, ls_tcp_callback on_drain, void *arg)
{
    int status = on_drain ? get_write_error(tcp) : UV_EINVAL;
    if (status != 0)
        return status;
    struct task *task =
        ls__schedule_io(socket_get_loop(tcp), REQUEST(on_drain, arg), SOURCE_OTHER, -1);
    status = task ? queue_write(tcp, "", 0, task) : UV_ENOMEM;
    if (status != 0)
        ls__socket_cancel_task(tcp, &task);
    return status;
}
