/* Scheduling a callback that waits for I/O. */
#include "internal.h"

#include <sys/epoll.h>

/*
 * A tracer identifies a loop's sockets by its epoll set, but libuv adds them only at its next poll,
 * so an arrival during a stall before that would be missed. An entry with an empty event mask has
 * no other effect: libuv modifies an existing entry, and removes it on close.
 */
static void add_to_epoll_set(ls_loop *loop, int fd)
{
    int saved_errno = errno;
    epoll_ctl(uv_backend_fd(&loop->uv), EPOLL_CTL_ADD, fd, &(struct epoll_event){.data.fd = fd});
    errno = saved_errno;
}

struct task *ls__schedule_io(ls_loop *loop, struct request request, enum source source, int fd)
{
    struct task *task = loop_create_task(loop, QUEUE_IO, request);
    if (!task)
        return nullptr;
    task->call.source = source;
    task->call.fd = fd;
    if (probes_enabled()) {
        loop_trace_schedule(loop, task);
        if (source_has_descriptor(source))
            add_to_epoll_set(loop, fd);
    }
    return task;
}
