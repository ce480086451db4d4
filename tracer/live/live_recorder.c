#include "live_recorder.h"

#include "tracer/os/cgroup.h"
#include "tracer/os/command_line.h"
#include "tracer/session/session.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_METADATA_BYTES = 1 << 20,
    MAX_METADATA_BYTES_IN_STALL = 2 * MAX_METADATA_BYTES,
    PIPE_BYTES = 1 << 20,
    BACKLOG_BYTES = 2 << 20,
    MMAP_THRESHOLD_BYTES = 1 << 20, /* larger allocations are unmapped when freed */
};

constexpr uint64_t unused_module_timeout_ns = 10 * SECOND; /* a restart may reuse them */

struct live_recorder {
    struct live_recorder_options options;
    char *command;
    FILE *pipe_in;
    FILE *pipe_out;
    int stop_fd;
    GThread *thread;
    GAsyncQueue *warnings;
    bool is_tcp_only;
    int is_stalled;
    int has_target_exited;

    /* Owned by the recorder thread */
    struct session session;
    uint64_t modules_used_ns; /* when all modules were last in use */
};

static bool attach_target(struct live_recorder *recorder, GError **error)
{
    if (recorder->options.pid)
        return session_attach(&recorder->session, recorder->options.pid, error);
    g_autoptr(GArray) pids = cgroup_list_processes(recorder->options.cgroup);
    return session_attach_all(&recorder->session, pids, error);
}

static bool should_rotate_trace(struct live_recorder *recorder, uint64_t now_ns)
{
    size_t metadata_bytes = trace_writer_get_metadata_bytes(recorder->session.shared.writer);
    if (!session_has_unused_modules(&recorder->session))
        recorder->modules_used_ns = now_ns;
    if (g_atomic_int_get(&recorder->is_stalled))
        return metadata_bytes > MAX_METADATA_BYTES_IN_STALL;
    return metadata_bytes > MAX_METADATA_BYTES ||
           now_ns - recorder->modules_used_ns > unused_module_timeout_ns;
}

/*
 * Call once for each trace, on the recorder thread. Before that starts nothing reads the pipe, so
 * reaching the backlog limit would deadlock.
 */
static void prepare_trace(struct live_recorder *recorder, uint64_t now_ns)
{
    trace_writer_limit_backlog(recorder->session.shared.writer, BACKLOG_BYTES);
    recorder->modules_used_ns = now_ns;
    malloc_trim(0);
}

static void flush_trace(struct live_recorder *recorder, uint64_t now_ns)
{
    struct session_context *shared = &recorder->session.shared;
    g_autoptr(GError) warning = g_steal_pointer(&shared->error);
    if (recorder->options.cgroup)
        attach_target(recorder, warning ? nullptr : &warning);
    if (warning)
        g_async_queue_push(recorder->warnings, g_steal_pointer(&warning));
    session_flush(&recorder->session);
    trace_writer_add_watermark(shared->writer, shared->kernel_events.flush_ns);
    if (should_rotate_trace(recorder, now_ns)) {
        session_rotate_trace(&recorder->session, recorder->pipe_in, recorder->command);
        prepare_trace(recorder, now_ns);
    }
}

/* A daemonized descendant keeps the recording alive while it has a loop. */
static bool has_target(const struct live_recorder *recorder)
{
    const struct session_context *shared = &recorder->session.shared;
    return recorder->options.cgroup || shared->totals.live_loops > 0 ||
           session_is_tracing_process(&recorder->session, recorder->options.pid);
}

static void *run_recorder(void *data)
{
    struct live_recorder *recorder = data;
    struct pollfd sources[] = {{session_get_poll_fd(&recorder->session), POLLIN, 0},
                               {recorder->stop_fd, POLLIN, 0}};
    uint64_t now_ns = clock_now_ns();
    uint64_t end_ns =
        recorder->options.duration_ns ? now_ns + recorder->options.duration_ns : UINT64_MAX;
    session_raise_priority();
    prepare_trace(recorder, now_ns);
    for (uint64_t flush_ns = now_ns;
         now_ns < end_ns && !sources[1].revents && has_target(recorder);) {
        if (now_ns >= flush_ns) {
            flush_trace(recorder, now_ns);
            flush_ns += ((now_ns - flush_ns) / LIVE_FLUSH_PERIOD_NS + 1) * LIVE_FLUSH_PERIOD_NS;
        }
        poll(sources, G_N_ELEMENTS(sources), (int)((MIN(flush_ns, end_ns) - now_ns) / MS + 1));
        session_drain(&recorder->session);
        now_ns = clock_now_ns();
    }
    g_atomic_int_set(&recorder->has_target_exited, !has_target(recorder));
    session_close(&recorder->session);
    fclose(recorder->pipe_in);
    return nullptr;
}

static struct live_recorder *live_recorder_new(struct live_recorder_options options,
                                               const int pipe_fds[2])
{
    struct live_recorder recorder = {options,
                                     options.pid ? command_line_describe_process(options.pid)
                                                 : g_path_get_basename(options.cgroup),
                                     fdopen(pipe_fds[1], "w"),
                                     fdopen(pipe_fds[0], "r"),
                                     eventfd(0, EFD_CLOEXEC),
                                     .warnings =
                                         g_async_queue_new_full((GDestroyNotify)g_error_free)};
    setvbuf(recorder.pipe_out, nullptr, _IONBF, 0);
    fcntl(pipe_fds[0], F_SETPIPE_SZ, PIPE_BYTES);
    return g_memdup2(&recorder, sizeof recorder);
}

/* An untraceable process is an error at the start, and only a warning afterwards. */
static bool check_attach_error(struct live_recorder *recorder, GError **error)
{
    GError *failure = g_steal_pointer(&recorder->session.shared.error);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

struct live_recorder *live_recorder_start(struct live_recorder_options options, GError **error)
{
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0) {
        set_errno_error(error, FAILURE_TRACING, "cannot create the live recorder's pipe");
        return nullptr;
    }
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
    struct live_recorder *recorder = live_recorder_new(options, pipe_fds);
    bool is_open = session_open(&recorder->session, SESSION_MODE_WATCH, error);
    if (is_open)
        session_begin(&recorder->session, recorder->pipe_in, recorder->command);
    if (is_open && attach_target(recorder, error) && check_attach_error(recorder, error)) {
        recorder->is_tcp_only = capture_is_tcp_only(recorder->session.shared.backend);
        recorder->thread = g_thread_new("live-recorder", run_recorder, recorder);
        return recorder;
    }
    session_close(&recorder->session);
    fclose(recorder->pipe_in);
    live_recorder_free(recorder);
    return nullptr;
}

const char *live_recorder_get_command(const struct live_recorder *recorder)
{
    return recorder->command;
}

bool live_recorder_has_target_exited(const struct live_recorder *recorder)
{
    return g_atomic_int_get(&recorder->has_target_exited);
}

bool live_recorder_is_tcp_only(const struct live_recorder *recorder)
{
    return recorder->is_tcp_only;
}

FILE *live_recorder_get_pipe(const struct live_recorder *recorder)
{
    return recorder->pipe_out;
}

void live_recorder_set_stalled(struct live_recorder *recorder, bool is_stalled)
{
    g_atomic_int_set(&recorder->is_stalled, is_stalled);
}

GError *live_recorder_pop_warning(struct live_recorder *recorder)
{
    return g_async_queue_try_pop(recorder->warnings);
}

void live_recorder_stop(struct live_recorder *recorder)
{
    eventfd_write(recorder->stop_fd, 1);
}

void live_recorder_free(struct live_recorder *recorder)
{
    live_recorder_stop(recorder);
    for (char rest[BUFSIZ]; fread(rest, 1, sizeof rest, recorder->pipe_out) > 0;)
        ;
    if (recorder->thread)
        g_thread_join(recorder->thread);
    fclose(recorder->pipe_out);
    close(recorder->stop_fd);
    g_clear_error(&recorder->session.shared.error);
    g_async_queue_unref(recorder->warnings);
    g_free(recorder->command);
    g_free(recorder);
}
