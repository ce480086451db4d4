/* Drains the ring buffer, and passes each message to the handler for its kind. */
#include "internal.h"

#include <errno.h>

/* The thread repeats its request until this acknowledges request->request_id. */
static void handle_attach_request(struct ebpf_backend *backend, const struct message *request)
{
    const struct capture_handlers *handlers = &backend->base.handlers;
    const struct bpf_map *acknowledged = backend->bpf->maps.acknowledged_requests;
    __u32 id;
    if (bpf_map__lookup_elem(acknowledged, &request->tid, sizeof request->tid, &id, sizeof id, 0) ==
            0 &&
        id == request->request_id)
        return;
    handlers->on_attach(handlers->data,
                        (struct attach_event){(pid_t)request->pid, (pid_t)request->tid,
                                              request->time_ns + backend->clock_offset_ns, -1});
    bpf_map__update_elem(acknowledged, &request->tid, sizeof request->tid, &request->request_id,
                         sizeof request->request_id, BPF_ANY);
}

static void handle_exit(struct ebpf_backend *backend, const struct message *message,
                        enum exit_kind kind)
{
    const struct capture_handlers *handlers = &backend->base.handlers;
    handlers->on_exit(handlers->data,
                      (struct exit_event){kind, (pid_t)message->pid, (pid_t)message->tid,
                                          message->time_ns + backend->clock_offset_ns,
                                          (pid_t)message->parent_pid});
}

static void dispatch_message(struct ebpf_backend *backend, const struct message *message)
{
    const struct capture_handlers *handlers = &backend->base.handlers;
    switch (message->kind) {
    case MESSAGE_BATCH:
        handlers->on_batch(handlers->data, (pid_t)message->pid,
                           &((const struct batch_message *)message)->batch);
        break;
    case MESSAGE_ATTACH_REQUEST:
        handle_attach_request(backend, message);
        break;
    case MESSAGE_THREAD_EXIT:
        handle_exit(backend, message, EXIT_THREAD);
        break;
    case MESSAGE_EXEC:
        handle_exit(backend, message, EXIT_EXEC);
        break;
    case MESSAGE_PROCESS_EXIT:
        handle_exit(backend, message, EXIT_PROCESS);
        break;
    default:
        handlers->on_message(handlers->data, message);
    }
}

/* Stops after one ring's capacity, or a target faster than the tracer would never let it return. */
static int on_ring_record(void *context, void *message, size_t size)
{
    struct ebpf_backend *backend = context;
    dispatch_message(backend, message);
    backend->remaining_drain_bytes -= (int64_t)size;
    return backend->remaining_drain_bytes > 0 ? 0 : -EAGAIN;
}

bool ebpf_open_ring(struct ebpf_backend *backend, GError **error)
{
    backend->base.poll_fd = bpf_map__fd(backend->bpf->maps.ring);
    backend->ring = ring_buffer__new(backend->base.poll_fd, on_ring_record, backend, nullptr);
    return backend->ring || set_errno_error(error, FAILURE_TRACING, "cannot map the ring buffer");
}

void ebpf_drain_events(struct capture_backend *base)
{
    struct ebpf_backend *backend = (struct ebpf_backend *)base;
    backend->remaining_drain_bytes = bpf_map__max_entries(backend->bpf->maps.ring);
    ring_buffer__consume(backend->ring);
}
