/* Dispatches the capture backend's events to their processes, creating those that are new. */
#include "session.h"

struct process *session_find_process(const struct session *session, pid_t pid)
{
    return g_hash_table_lookup(session->processes, GINT_TO_POINTER(pid));
}

static struct process *get_process(struct session *session, pid_t pid)
{
    struct process *process = session_find_process(session, pid);
    if (!process) {
        process = process_new(&session->shared, pid);
        g_hash_table_insert(session->processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

/* A closing session attaches no more uprobes. */
void session_scan(struct session *session, pid_t pid, pid_t tid, bool was_running)
{
    if (!session->is_closing || !capture_has_feature(session->shared.backend, CAPTURE_UPROBES))
        process_scan(get_process(session, pid), tid, was_running);
}

/* Hundreds of threads can send requests at once; one scan serves all earlier requests. */
static void handle_scan_request(struct session *session, pid_t pid, pid_t tid, uint64_t request_ns)
{
    const struct process *process = session_find_process(session, pid);
    if (!process || process_get_scan_time_ns(process) <= request_ns)
        session_scan(session, pid, tid, false);
}

static gboolean needs_read_hook(void *pid, void *process, void *unused)
{
    return process_needs_read_hook(process);
}

void session_set_syscall_hooks(struct session *session, bool should_hook)
{
    struct session_context *shared = &session->shared;
    if (capture_has_feature(shared->backend, CAPTURE_KERNEL_EVENTS) &&
        !shared->backend->ops->set_syscall_hooks(
            shared->backend, should_hook,
            g_hash_table_find(session->processes, needs_read_hook, nullptr)) &&
        !shared->error)
        set_errno_error(&shared->error, FAILURE_TRACING, "cannot attach the system call hooks");
}

static void on_attach(void *data, struct attach_event event)
{
    struct session *session = data;
    bool is_first = session->shared.totals.loops == 0;
    handle_scan_request(session, event.pid, event.tid, event.time_ns);
    if (event.batch_fd >= 0)
        process_adopt_batch(get_process(session, event.pid), event.batch_fd);
    /*
     * Detach the sys_exit hook: the first loop is usually in the only process.
     * MESSAGE_UNCLASSIFIED_PROCESS attaches it again.
     */
    if (is_first && !session->shared.epoll_loop_count)
        session_set_syscall_hooks(session, false);
}

static void on_batch(void *session, pid_t pid, const struct batch *batch)
{
    struct process *process = session_find_process(session, pid);
    if (process)
        process_add_batch(process, batch);
}

static void on_task_exit(void *data, struct exit_event event)
{
    struct session *session = data;
    struct process *process = session_find_process(session, event.pid);
    struct process *parent = session_find_process(session, event.parent_pid);
    if (parent)
        process_add_wakeup(parent, event.pid, event.time_ns);
    if (!process)
        return;
    if (event.kind == EXIT_THREAD) {
        process_end_thread(process, event.tid, event.time_ns);
        return;
    }
    if (event.kind == EXIT_PROCESS)
        process_retire_probes(process);
    process_end(process, event.time_ns);
    g_hash_table_remove(session->processes, GINT_TO_POINTER(event.pid));
}

static void on_message(void *data, const struct message *message)
{
    struct session *session = data;
    pid_t pid = (pid_t)message->pid;
    struct process *process = message_begins_loop(message) ? get_process(session, pid)
                                                           : session_find_process(session, pid);
    if (message->kind == MESSAGE_UNCLASSIFIED_PROCESS)
        session_set_syscall_hooks(session, true);
    else if (process && message->kind == MESSAGE_NEW_CODE)
        handle_scan_request(session, pid, (pid_t)message->tid,
                            message->time_ns + session->shared.kernel_events.clock_offset_ns);
    else if (process && message->kind == MESSAGE_NEW_FUNCTIONS)
        process_prefetch_stack(process, (const struct sleep_message *)message);
    else if (process)
        process_handle_thread_message(process, message);
}

/* Keeps the first error. */
static void on_error(void *data, GError *error)
{
    struct session *session = data;
    g_propagate_error(session->shared.error ? nullptr : &session->shared.error, error);
}

static pid_t poll_threads(void *session, pid_t pid)
{
    return process_poll_threads(get_process(session, pid));
}

static uint64_t count_loops(void *session)
{
    return ((const struct session *)session)->shared.totals.live_loops;
}

struct capture_handlers session_get_handlers(struct session *session)
{
    return (struct capture_handlers){on_attach, on_batch,     on_task_exit, on_message,
                                     on_error,  poll_threads, count_loops,  session};
}
