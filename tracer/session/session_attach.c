/* Attaches to running processes, and registers their loops. */
#include "session.h"

#include "common/base/clock.h"
#include "tracer/os/proc.h"

#include <unistd.h>

constexpr uint64_t first_poll_timeout_ns = 20 * MS;

static bool register_running_loops(struct session *session, GError **error)
{
    if (!session->shared.backend->ops->register_running_loops(session->shared.backend, error))
        return false;
    session_drain(session);
    session_flush(session); /* record sleeping threads before they wake */
    return true;
}

/* A loop without an agent is detected by its polls, which a stalled loop does not make. */
static bool register_stalled_loops(struct session *session, const GArray *pids, GError **error)
{
    g_usleep(first_poll_timeout_ns / US);
    session_drain(session);
    for (guint i = 0; i < pids->len; i++) {
        struct process *process = session_find_process(session, g_array_index(pids, pid_t, i));
        if (process)
            process_find_stalled_loop(process);
    }
    return register_running_loops(session, error);
}

/* `pids` are the processes that have just been attached. */
static bool register_loops(struct session *session, const GArray *pids, GError **error)
{
    const struct session_context *shared = &session->shared;
    return register_running_loops(session, error) &&
           (shared->totals.live_loops > shared->epoll_loop_count ||
            register_stalled_loops(session, pids, error));
}

static bool attach_process(struct session *session, pid_t pid)
{
    struct capture_backend *backend = session->shared.backend;
    if (!backend->ops->trace_process(backend, pid))
        return false;
    session_scan(session, pid, pid, true);
    session_drain(session);
    return true;
}

bool session_is_tracing_process(const struct session *session, pid_t pid)
{
    return session->shared.backend->ops->is_tracing_process(session->shared.backend, pid);
}

static void attach_new_processes(struct session *session, const GArray *pids, GArray *attached)
{
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        if (pid != getpid() && !session_is_tracing_process(session, pid) &&
            attach_process(session, pid))
            g_array_append_val(attached, pid);
    }
}

bool session_attach(struct session *session, pid_t pid, GError **error)
{
    if (pid == getpid())
        return set_error(error, FAILURE_INPUT, "process %d is loopscope itself", pid);
    if (!attach_process(session, pid))
        return set_errno_error(error, FAILURE_INPUT, "cannot attach to process %d", pid);
    g_autoptr(GArray) descendants = proc_list_descendants(pid);
    g_autoptr(GArray) attached = g_array_new(false, false, sizeof(pid_t));
    g_array_append_val(attached, pid);
    attach_new_processes(session, descendants, attached);
    return register_loops(session, attached, error);
}

bool session_attach_all(struct session *session, const GArray *pids, GError **error)
{
    g_autoptr(GArray) attached = g_array_new(false, false, sizeof(pid_t));
    attach_new_processes(session, pids, attached);
    return attached->len == 0 || register_loops(session, attached, error);
}
