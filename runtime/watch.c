/* Watching a descriptor that the program owns. */
#include "internal.h"

#include <stdlib.h>

static_assert((int)LS_READABLE == UV_READABLE && (int)LS_WRITABLE == UV_WRITABLE, "event bits");

struct watch {
    uv_poll_t poll;
    struct resource resource;
    struct task *task;
    int fd;
};

static void free_watch(uv_handle_t *handle)
{
    struct watch *watch = CONTAINER_OF(handle, struct watch, poll);
    list_remove(&watch->resource.link);
    free(watch);
}

static void close_watch(struct resource *resource)
{
    struct watch *watch = CONTAINER_OF(resource, struct watch, resource);
    if (uv_is_closing((uv_handle_t *)&watch->poll))
        return;
    if (watch->task) /* its id must not outlive it, even when the loop's end closes it */
        tasks_release_public(&get_loop_from_uv(watch->poll.loop)->tasks, watch->task);
    uv_close((uv_handle_t *)&watch->poll, free_watch);
}

void ls__watch_clear(ls_loop *loop, struct task *task)
{
    close_watch(&task->watch->resource);
}

void ls__watch_set_referenced(ls_loop *loop, struct task *task, bool referenced)
{
    (referenced ? uv_ref : uv_unref)((uv_handle_t *)&task->watch->poll);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    ls_loop *loop = get_loop_from_uv(poll->loop);
    struct watch *watch = CONTAINER_OF(poll, struct watch, poll);
    struct request request = task_get_request(watch->task);
    if (!loop_begin_call(loop, watch->task, PHASE_POLL, 0))
        return;
    if (status < 0)
        ls__watch_clear(loop, watch->task);
    ((ls_watch_callback)request.function)(loop, watch->fd, status < 0 ? status : events,
                                          request.arg);
    ls__end_call(loop);
}

static int start_watch(ls_loop *loop, struct watch *watch, int events, struct request request)
{
    int status = uv_poll_start(&watch->poll, events, on_ready);
    if (status != 0)
        return status;
    watch->task = ls__schedule_io(loop, request, events & LS_READABLE ? SOURCE_WATCH : SOURCE_OTHER,
                                  watch->fd);
    if (!watch->task)
        return UV_ENOMEM;
    watch->task->watch = watch;
    return 0;
}

ls_id(ls_watch)(ls_loop *loop, int fd, int events, ls_watch_callback callback, void *arg)
{
    if (!callback || !events || (events & ~(LS_READABLE | LS_WRITABLE)))
        return fail_with_errno(UV_EINVAL);
    if (fd < 0)
        return fail_with_errno(UV_EBADF);
    struct watch *watch = calloc(1, sizeof *watch);
    int status = watch ? uv_poll_init(&loop->uv, &watch->poll, fd) : UV_ENOMEM;
    if (status != 0) {
        free(watch);
        return fail_with_errno(status);
    }
    watch->fd = fd;
    watch->resource.close = close_watch;
    list_append(&loop->resources, &watch->resource.link);
    status = start_watch(loop, watch, events, REQUEST(callback, arg));
    if (status != 0) {
        close_watch(&watch->resource);
        return fail_with_errno(status);
    }
    return task_publish(watch->task);
}
