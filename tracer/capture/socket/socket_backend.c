#include "socket_backend.h"

#include "batch_server.h"
#include "common/base/clock.h"
#include "tracer/os/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

constexpr uint64_t poll_interval_ns = 5 * MS;
constexpr uint64_t poll_interval_per_loop_ns = 1 * MS; /* bounds the cost of polling */

struct socket_backend {
    struct capture_backend base;
    GHashTable *maps; /* an open /proc/PID/maps, which is empty after exit or exec */
    struct batch_server *server;
    uint64_t missed_count; /* of loops that exited before they could be registered */
};

static void close_map(void *fd)
{
    close(GPOINTER_TO_INT(fd));
}

static bool is_alive(void *map)
{
    return pread(GPOINTER_TO_INT(map), &(char){}, 1, 0) == 1;
}

static void report_exit(struct socket_backend *backend, enum exit_kind kind, void *pid, pid_t tid)
{
    const struct capture_handlers *handlers = &backend->base.handlers;
    handlers->on_exit(handlers->data,
                      (struct exit_event){kind, GPOINTER_TO_INT(pid), tid, clock_now_ns()});
}

static void remove_process(struct socket_backend *backend, void *pid)
{
    report_exit(backend, EXIT_PROCESS, pid, 0);
    g_hash_table_remove(backend->maps, pid);
}

static bool add_process(struct socket_backend *backend, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    GError *error = nullptr;
    if (!proc_is_descendant(pid, getpid()))
        return false;
    int map = open(path, O_RDONLY | O_CLOEXEC);
    if (map >= 0) {
        g_hash_table_insert(backend->maps, GINT_TO_POINTER(pid), GINT_TO_POINTER(map));
    } else if (errno != ENOENT && errno != ESRCH) {
        set_errno_error(&error, FAILURE_TRACING, "cannot read the memory map of process %d", pid);
        backend->base.handlers.on_error(backend->base.handlers.data, error);
    }
    return map >= 0;
}

static bool has_written_events(int batch_fd)
{
    struct batch_header header;
    return pread(batch_fd, &header, sizeof header, 0) == sizeof header &&
           batch_header_is_supported(&header) && (header.used_words || header.sequence);
}

static void process_registration(struct socket_backend *backend, const struct batch_packet *packet)
{
    void *pid = GINT_TO_POINTER(packet->pid);
    void *map;
    if (g_hash_table_lookup_extended(backend->maps, pid, nullptr, &map) && !is_alive(map))
        remove_process(backend, pid);
    if (!g_hash_table_contains(backend->maps, pid) && !add_process(backend, packet->pid)) {
        /* While the tracer was stopped, the loop may have timed out, run and exited. */
        backend->missed_count += has_written_events(packet->batch_fd);
        return;
    }
    backend->base.handlers.on_attach(
        backend->base.handlers.data,
        (struct attach_event){packet->pid, proc_find_thread(packet->pid, packet->namespace_tid),
                              clock_now_ns(), packet->batch_fd});
}

static void on_packet(const struct batch_packet *packet, void *data)
{
    struct socket_backend *backend = data;
    if (packet->batch)
        backend->base.handlers.on_batch(backend->base.handlers.data, packet->pid, packet->batch);
    else
        process_registration(backend, packet);
}

static void close_backend(struct capture_backend *base)
{
    struct socket_backend *backend = (struct socket_backend *)base;
    batch_server_close(backend->server);
    g_hash_table_unref(backend->maps);
    g_free(backend);
}

static struct capture_backend *open_backend(enum session_mode mode,
                                            const struct capture_handlers *handlers, GError **error)
{
    struct socket_backend *backend = g_new(struct socket_backend, 1);
    *backend = (struct socket_backend){{&socket_backend_ops, *handlers},
                                       g_hash_table_new_full(nullptr, nullptr, nullptr, close_map),
                                       batch_server_open(on_packet, backend, error)};
    if (!backend->server) {
        close_backend(&backend->base);
        return nullptr;
    }
    backend->base.poll_fd = batch_server_get_fd(backend->server);
    backend->base.server_name = batch_server_get_name(backend->server);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return &backend->base;
}

/* The loops of `pid` register themselves. */
static bool trace_process(struct capture_backend *base, pid_t pid)
{
    batch_server_watch_process_exit(((struct socket_backend *)base)->server, pid);
    return true;
}

/* Drains before removal: an exited thread may have queued batches, and its pid may be reused. */
static void poll_process(struct socket_backend *backend, void *pid)
{
    const struct capture_handlers *handlers = &backend->base.handlers;
    void *map;
    if (!g_hash_table_lookup_extended(backend->maps, pid, nullptr, &map))
        return;
    pid_t exited_tid =
        is_alive(map) ? handlers->poll_threads(handlers->data, GPOINTER_TO_INT(pid)) : -1;
    if (!exited_tid)
        return;
    batch_server_drain(backend->server);
    if (!g_hash_table_lookup_extended(backend->maps, pid, nullptr, &map))
        return;
    if (exited_tid > 0) /* if the process has exited since, more batches may be queued */
        report_exit(backend, EXIT_THREAD, pid, exited_tid);
    else if (!is_alive(map))
        remove_process(backend, pid);
}

static void drain_events(struct capture_backend *base)
{
    struct socket_backend *backend = (struct socket_backend *)base;
    batch_server_drain(backend->server);
    uint64_t now_ns = clock_now_ns();
    if (now_ns < base->next_deadline_ns)
        return;
    g_autoptr(GList) pids = g_hash_table_get_keys(backend->maps);
    for (const GList *link = pids; link; link = link->next)
        poll_process(backend, link->data);
    uint64_t loop_count = base->handlers.count_loops(base->handlers.data);
    base->next_deadline_ns = now_ns + MAX(poll_interval_ns, loop_count * poll_interval_per_loop_ns);
}

static struct drop_counts flush_events(struct capture_backend *base, bool is_final)
{
    drain_events(base);
    return (struct drop_counts){((struct socket_backend *)base)->missed_count};
}

const struct capture_backend_ops socket_backend_ops = {
    .open_backend = open_backend,
    .close_backend = close_backend,
    .trace_process = trace_process,
    .drain_events = drain_events,
    .flush_events = flush_events,
};
