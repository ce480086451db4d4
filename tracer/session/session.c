#include "session.h"

#include "common/base/clock.h"
#include "tracer/os/proc.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DRAINING_NICENESS = -20,
};

constexpr uint64_t unclassified_process_timeout_ns = 250 * MS;

/* Each traced process costs a few descriptors. */
static void raise_limits(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

/* The ring buffer holds about 50 ms of the busiest loop, so its reader must not be starved. */
int session_raise_priority(void)
{
    int niceness = getpriority(PRIO_PROCESS, 0);
    setpriority(PRIO_PROCESS, 0, MIN(niceness, DRAINING_NICENESS));
    return niceness;
}

bool session_open(struct session *session, enum session_mode mode, GError **error)
{
    raise_limits();
    clock_calibrate();
    session->shared.kernel_events.clock_offset_ns = proc_read_clock_offset_ns(getpid());
    session->processes = g_hash_table_new(nullptr, nullptr);
    session->shared.modules = module_cache_new();
    struct capture_handlers handlers = session_get_handlers(session);
    session->shared.backend =
        capture_backend_open(mode, &handlers, &session->fallback_cause, error);
    return session->shared.backend;
}

int session_get_poll_fd(const struct session *session)
{
    return session->shared.backend->poll_fd;
}

void session_drain(struct session *session)
{
    session->shared.backend->ops->drain_events(session->shared.backend);
}

static void begin_trace(struct session_context *shared, FILE *file, const char *command)
{
    shared->writer = trace_writer_new(file, command);
    shared->kernel_events.frames = frame_table_new(shared->writer);
    shared->kernel_events.reasons = reason_table_new(shared->writer);
}

void session_begin(struct session *session, FILE *file, const char *command)
{
    begin_trace(&session->shared, file, command);
    if (!capture_has_feature(session->shared.backend, CAPTURE_KERNEL_EVENTS))
        trace_writer_record_in_process(session->shared.writer);
    session_set_syscall_hooks(session, true);
}

static void for_each_reader(const struct session *session, void (*action)(struct batch_reader *))
{
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, session->processes);
    for (void *process; g_hash_table_iter_next(&processes, nullptr, &process);)
        process_for_each_reader(process, action);
}

static void for_each_process(const struct session *session, void (*action)(struct process *))
{
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, session->processes);
    for (void *process; g_hash_table_iter_next(&processes, nullptr, &process);)
        action(process);
}

static void record_dropped_events(struct session *session, uint64_t dropped_count)
{
    if (dropped_count != session->dropped_count)
        trace_writer_record_loss(session->shared.writer,
                                 dropped_count - session->dropped_before_trace);
    session->shared.totals.lost += dropped_count - session->dropped_count;
    session->dropped_count = dropped_count;
}

static void record_untraced_processes(struct session *session, uint64_t untraced_count)
{
    if (untraced_count != session->untraced_count && !session->shared.error)
        set_error(&session->shared.error, FAILURE_TRACING,
                  "%" G_GUINT64_FORMAT
                  " processes were not traced: the limit of %d concurrent processes was exceeded",
                  untraced_count, MAX_TRACED_PROCESSES);
    session->untraced_count = untraced_count;
}

/* Calls `capture_snapshot` for each reader, then processes all messages up to that time. */
static void drain_to_snapshots(struct session *session,
                               void (*capture_snapshot)(struct batch_reader *))
{
    struct session_context *shared = &session->shared;
    shared->kernel_events.flush_ns = clock_now_ns();
    for_each_reader(session, capture_snapshot);
    struct drop_counts drops = shared->backend->ops->flush_events(
        shared->backend, session->is_closing && shared->totals.live_loops > 0);
    record_dropped_events(session, drops.events);
    record_untraced_processes(session, drops.processes);
}

static gboolean needs_syscall_hook(void *pid, void *process, void *unused)
{
    return process_needs_syscall_hook(process);
}

static bool can_detach_syscall_hooks(const struct session *session)
{
    const struct capture_backend *backend = session->shared.backend;
    return capture_has_feature(backend, CAPTURE_KERNEL_EVENTS) &&
           backend->ops->get_unclassified_run_ns(backend) + unclassified_process_timeout_ns <
               session->shared.kernel_events.flush_ns &&
           !g_hash_table_find(session->processes, needs_syscall_hook, nullptr);
}

void session_flush(struct session *session)
{
    drain_to_snapshots(session, batch_reader_capture_snapshot);
    for_each_process(session, process_flush);
    if (can_detach_syscall_hooks(session))
        session_set_syscall_hooks(session, false);
}

/* Returns a set of struct module. */
static GHashTable *collect_used_modules(const struct session *session)
{
    GHashTableIter processes;
    GHashTable *modules = g_hash_table_new(nullptr, nullptr);
    g_hash_table_iter_init(&processes, session->processes);
    for (void *process; g_hash_table_iter_next(&processes, nullptr, &process);)
        process_list_modules(process, modules);
    return modules;
}

bool session_has_unused_modules(const struct session *session)
{
    g_autoptr(GHashTable) used = collect_used_modules(session);
    return module_cache_get_size(session->shared.modules) > g_hash_table_size(used);
}

void session_rotate_trace(struct session *session, FILE *file, const char *command)
{
    struct session_context *shared = &session->shared;
    g_autoptr(GHashTable) used = collect_used_modules(session);
    for_each_process(session, process_suspend);
    trace_writer_finish(shared->writer);
    frame_table_free(shared->kernel_events.frames);
    reason_table_free(shared->kernel_events.reasons);
    module_cache_retain(shared->modules, used);
    session->dropped_before_trace = session->dropped_count;
    begin_trace(shared, file, command);
    for_each_process(session, process_resume);
}

static int end_trace(struct session *session)
{
    GHashTableIter processes;
    session->is_closing = true;
    drain_to_snapshots(session, batch_reader_capture_final_snapshot);
    g_hash_table_iter_init(&processes, session->processes);
    for (void *process; g_hash_table_iter_next(&processes, nullptr, &process);)
        process_end(process, session->shared.kernel_events.flush_ns);
    return trace_writer_finish(session->shared.writer);
}

int session_close(struct session *session)
{
    struct session_context *shared = &session->shared;
    int write_error = shared->writer ? end_trace(session) : 0;
    capture_backend_close(shared->backend);
    frame_table_free(shared->kernel_events.frames);
    reason_table_free(shared->kernel_events.reasons);
    module_cache_free(shared->modules);
    g_hash_table_unref(session->processes);
    return write_error;
}
