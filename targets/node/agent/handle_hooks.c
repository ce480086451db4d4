#include "handle_hooks.h"

#include "descriptor_names.h"
#include "dispatch.h"
#include "hook_table.h"
#include "libuv_list.h"

#include <string.h>

static const struct interpreted_function connect_name = SYNTHETIC_FUNCTION("connect");
static const struct interpreted_function exit_name = SYNTHETIC_FUNCTION("child process exit");
static const struct interpreted_function close_name = SYNTHETIC_FUNCTION("handle close");

static thread_local struct thread *hooked_thread;

static void start_hook(const struct hook *hook, uint64_t wakeup_key)
{
    if (hooked_thread && hook->slot != NO_SLOT)
        dispatch_start_slot(hooked_thread, hook->slot, wakeup_key);
}

static void end_hook(void)
{
    if (hooked_thread)
        dispatch_end(hooked_thread);
}

static void cancel_hook(const struct hook *hook)
{
    if (hooked_thread && hook->slot != NO_SLOT)
        thread_cancel_call(hooked_thread, hook->slot);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    const struct hook *hook = hook_table_find(stream);
    if (size != 0) /* otherwise the read would have blocked */
        start_hook(hook, 0);
    ((uv_read_cb)hook->original)(stream, size, buffer);
    end_hook();
}

static void on_connection(uv_stream_t *server, int status)
{
    const struct hook *hook = hook_table_find(server);
    start_hook(hook, 0);
    ((uv_connection_cb)hook->original)(server, status);
    end_hook();
}

static void on_datagram(uv_udp_t *socket, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *sender, unsigned flags)
{
    const struct hook *hook = hook_table_find(socket);
    if (size != 0 || sender)
        start_hook(hook, 0);
    ((uv_udp_recv_cb)hook->original)(socket, size, buffer, sender, flags);
    end_hook();
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    const struct hook *hook = hook_table_find(poll);
    start_hook(hook, 0);
    ((uv_poll_cb)hook->original)(poll, status, events);
    end_hook();
}

static void on_connect(uv_connect_t *request, int status)
{
    struct hook hook = hook_table_remove(hook_table_find(request));
    if (status == UV_ECANCELED)
        cancel_hook(&hook);
    else
        start_hook(&hook, 0);
    ((uv_connect_cb)hook.original)(request, status);
    end_hook();
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal)
{
    struct hook hook = hook_table_remove(hook_table_find(process));
    start_hook(&hook, process->pid);
    ((uv_exit_cb)hook.original)(process, status, signal);
    end_hook();
}

static void on_close(uv_handle_t *handle)
{
    struct hook hook = hook_table_remove(hook_table_find(handle));
    start_hook(&hook, 0);
    ((uv_close_cb)hook.original)(handle);
    end_hook();
}

/* `callback` points to a function pointer of any type. Returns NULL if it is not replaced. */
static struct hook *replace_callback(const void *owner, void *callback, native_function replacement)
{
    native_function original;
    memcpy((void *)&original, callback, sizeof original);
    struct hook *hook = original && original != replacement ? hook_table_get(owner) : nullptr;
    if (!hook)
        return nullptr;
    cancel_hook(hook);
    hook->slot = NO_SLOT;
    hook->original = original;
    memcpy(callback, (const void *)&replacement, sizeof replacement);
    return hook;
}

/* A hook that is left from an earlier handle at this address has another descriptor. */
static void set_descriptor(struct hook *hook, int fd)
{
    hook->is_outgoing &= hook->fd == fd;
    hook->fd = fd;
}

static void schedule_descriptor(struct thread *thread, struct hook *hook, int fd,
                                enum source source)
{
    if (!hook)
        return;
    set_descriptor(hook, fd);
    struct socket_call_name name = get_descriptor_call_name(fd, source, hook->is_outgoing);
    hook->slot = thread_schedule_call(
        thread, (struct slot){function_table_intern_synthetic(&thread->functions, name.text),
                              .queue = QUEUE_IO, .repeats = true, .source = source, .fd = fd});
}

static void hook_connect(struct thread *thread, uv_stream_t *stream)
{
    uv_connect_t *request = stream->connect_req;
    struct hook *hook =
        replace_callback(request, (void *)&request->cb, (native_function)on_connect);
    struct hook *stream_hook = hook ? hook_table_get(stream) : nullptr;
    if (!stream_hook)
        return;
    stream_hook->fd = stream->io_watcher.fd;
    stream_hook->is_outgoing = true;
    hook->slot = thread_schedule_call(thread, (struct slot){&connect_name, .queue = QUEUE_IO,
                                                            .source = SOURCE_CONNECT,
                                                            .fd = stream_hook->fd});
}

static void hook_stream(struct thread *thread, uv_handle_t *handle)
{
    uv_stream_t *stream = (uv_stream_t *)handle;
    int fd = stream->io_watcher.fd;
    if (stream->connect_req)
        hook_connect(thread, stream);
    if (stream->connection_cb)
        schedule_descriptor(thread,
                            replace_callback(stream, (void *)&stream->connection_cb,
                                             (native_function)on_connection),
                            fd, SOURCE_ACCEPT);
    else
        schedule_descriptor(
            thread, replace_callback(stream, (void *)&stream->read_cb, (native_function)on_read),
            fd, SOURCE_READ);
}

static void hook_udp(struct thread *thread, uv_handle_t *handle)
{
    uv_udp_t *socket = (uv_udp_t *)handle;
    schedule_descriptor(
        thread, replace_callback(socket, (void *)&socket->recv_cb, (native_function)on_datagram),
        socket->io_watcher.fd, SOURCE_READ);
}

static void hook_poll(struct thread *thread, uv_handle_t *handle)
{
    uv_poll_t *poll = (uv_poll_t *)handle;
    schedule_descriptor(thread,
                        replace_callback(poll, (void *)&poll->poll_cb, (native_function)on_poll),
                        poll->io_watcher.fd, SOURCE_WATCH);
}

/* Tries the offsets in ascending order, so that it reads nothing before the real handle. */
static void hook_watcher(struct thread *thread, struct libuv_link *link)
{
    static const struct {
        size_t offset;
        uv_handle_type type;
        void (*hook_handle)(struct thread *thread, uv_handle_t *handle);
    } layouts[] = {
        {offsetof(uv_poll_t, io_watcher.watcher_queue), UV_POLL, hook_poll},
        {offsetof(uv_udp_t, io_watcher.watcher_queue), UV_UDP, hook_udp},
        {offsetof(uv_stream_t, io_watcher.watcher_queue), UV_TCP, hook_stream},
        {offsetof(uv_stream_t, io_watcher.watcher_queue), UV_NAMED_PIPE, hook_stream},
        {offsetof(uv_stream_t, io_watcher.watcher_queue), UV_TTY, hook_stream},
    };
    if ((uintptr_t)link - (uintptr_t)thread->loop < sizeof *thread->loop)
        return;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        uv_handle_t *handle = (uv_handle_t *)((char *)link - layouts[i].offset);
        if (handle->loop == thread->loop && handle->type == layouts[i].type) {
            layouts[i].hook_handle(thread, handle);
            return;
        }
    }
}

void handle_hooks_add_newest_watcher(struct thread *thread)
{
    if (thread == hooked_thread) /* an empty list's link is inside the loop */
        hook_watcher(thread, GET_LINK(thread->loop->watcher_queue)->previous);
}

void handle_hooks_add_watchers(struct thread *thread)
{
    struct libuv_link *head = GET_LINK(thread->loop->watcher_queue);
    for (struct libuv_link *link = head->next; link != head && thread == hooked_thread;
         link = link->next)
        hook_watcher(thread, link);
}

void handle_hooks_add_newest_process(struct thread *thread)
{
    struct libuv_link *head = GET_LINK(thread->loop->process_handles);
    uv_process_t *process = GET_CONTAINER(head->previous, uv_process_t, queue);
    if (thread != hooked_thread || head->previous == head || process->loop != thread->loop)
        return;
    struct hook *hook =
        replace_callback(process, (void *)&process->exit_cb, (native_function)on_process_exit);
    if (hook)
        hook->slot = thread_schedule_call(thread, (struct slot){&exit_name, .queue = QUEUE_IO});
}

static void hook_close(struct thread *thread, uv_handle_t *handle)
{
    if (handle->close_cb == on_close)
        return;
    struct hook *hook = hook_table_find(handle);
    if (hook && hook->fd >= 0 && probes_enabled())
        ls__emit_hangup(&thread->emitter, hook->fd);
    if (hook)
        cancel_hook(&(struct hook){.slot = hook_table_remove(hook).slot});
    hook = replace_callback(handle, (void *)&handle->close_cb, (native_function)on_close);
    if (hook)
        hook->slot = thread_schedule_call(thread, (struct slot){&close_name, .queue = QUEUE_CLOSE});
}

void handle_hooks_add_newest_close(struct thread *thread)
{
    if (thread == hooked_thread && thread->loop->closing_handles)
        hook_close(thread, thread->loop->closing_handles);
}

void handle_hooks_add_closes(struct thread *thread)
{
    for (uv_handle_t *handle = thread->loop->closing_handles; handle && thread == hooked_thread;
         handle = handle->next_closing)
        if (hook_table_find(handle))
            hook_close(thread, handle);
}

void handle_hooks_install(struct thread *thread)
{
    static thread_local bool was_installed; /* the hooks of an earlier one have stale slots */
    if (!was_installed)
        hooked_thread = thread;
    was_installed = true;
}

void handle_hooks_remove(const struct thread *thread)
{
    if (thread == hooked_thread)
        hooked_thread = nullptr;
}
