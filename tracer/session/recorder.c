#include "recorder.h"

#include "common/base/clock.h"
#include "session.h"
#include "tracer/os/command_line.h"
#include "tracer/os/launch.h"
#include "tracer/os/output.h"
#include "tracer/os/signal_source.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>

constexpr uint64_t flush_period_ns = 500 * MS;
constexpr uint64_t shutdown_timeout_ns = 2 * SECOND;    /* after a signal */
constexpr uint64_t orphan_loop_timeout_ns = 1 * SECOND; /* after the target's exit */

struct recorder {
    const struct recording_options *options;
    struct session session;
    struct launch launch;
    struct signal_source signals;
    struct recording_state state;
    pid_t pid;
    uint64_t started_ns;
    uint64_t deadline_ns;
    uint64_t last_alive_ns; /* when the target or any loop was last alive */
};

static void process_signals(struct recorder *recorder, uint64_t now_ns)
{
    for (struct received_signal next; (next = signal_source_read(&recorder->signals)).signal;) {
        bool has_command = recorder->launch.pid && !recorder->state.target_has_exited;
        if (has_command && !next.from_terminal)
            kill(recorder->launch.pid, next.signal);
        recorder->state.interrupted_by = next.signal;
        recorder->deadline_ns =
            MIN(recorder->deadline_ns, now_ns + (has_command ? shutdown_timeout_ns : 0));
    }
}

/* Updates target_has_exited. Returns whether any traced process remains. */
static bool poll_target_state(struct recorder *recorder)
{
    const struct capture_backend *backend = recorder->session.shared.backend;
    if (capture_has_feature(backend, CAPTURE_PROCESS_TREE)) {
        recorder->state.target_has_exited =
            !session_is_tracing_process(&recorder->session, recorder->pid);
        return backend->ops->has_traced_processes(backend);
    }
    bool has_children = launch_reap_children(&recorder->launch);
    recorder->state.target_has_exited = recorder->launch.has_exited;
    return has_children;
}

/* Returns the current deadline. A daemonized descendant extends it only if it has a loop. */
static uint64_t compute_stop_time_ns(struct recorder *recorder, uint64_t now_ns)
{
    const struct session_context *shared = &recorder->session.shared;
    bool was_alive = !recorder->state.target_has_exited;
    bool has_processes = poll_target_state(recorder);
    if (!recorder->launch.pid && trace_writer_has_failed(shared->writer))
        return 0;
    if (was_alive || shared->totals.live_loops > 0)
        recorder->last_alive_ns = now_ns;
    if (!recorder->state.target_has_exited)
        return recorder->deadline_ns;
    if (!has_processes)
        return 0;
    return MIN(recorder->deadline_ns, recorder->last_alive_ns + orphan_loop_timeout_ns);
}

static void flush_and_report(struct recorder *recorder, uint64_t now_ns)
{
    session_flush(&recorder->session);
    recorder->state.totals = recorder->session.shared.totals;
    recorder->state.elapsed_ns = now_ns - recorder->started_ns;
    recorder->options->on_progress(&recorder->state, recorder->options->data);
}

static void drain_until_done(struct recorder *recorder)
{
    struct session *session = &recorder->session;
    struct pollfd sources[] = {{session_get_poll_fd(session), POLLIN, 0},
                               {recorder->signals.fd, POLLIN, 0}};
    uint64_t flush_ns = recorder->started_ns + flush_period_ns;
    for (;;) {
        session_drain(session);
        uint64_t now_ns = clock_now_ns();
        if (sources[1].revents)
            process_signals(recorder, now_ns);
        uint64_t stop_ns = compute_stop_time_ns(recorder, now_ns);
        if (now_ns >= stop_ns)
            return;
        if (now_ns >= flush_ns) {
            flush_and_report(recorder, now_ns);
            flush_ns = now_ns + flush_period_ns;
        }
        uint64_t wake_ns =
            CLAMP(session->shared.backend->next_deadline_ns, now_ns, MIN(flush_ns, stop_ns));
        poll(sources, G_N_ELEMENTS(sources), (int)((wake_ns - now_ns) / MS + 1));
    }
}

static bool start_target(struct recorder *recorder, GError **error)
{
    if (!recorder->launch.pid)
        return session_attach(&recorder->session, recorder->pid, error);
    struct capture_backend *backend = recorder->session.shared.backend;
    if (!backend->ops->trace_process(backend, recorder->pid))
        return set_errno_error(error, FAILURE_TRACING, "cannot trace %s", recorder->launch.name);
    return launch_start(&recorder->launch, backend->server_name, error);
}

static bool trace_target(struct recorder *recorder, FILE *file, GError **error)
{
    const struct recording_options *options = recorder->options;
    g_autofree char *command = options->command ? command_line_describe(options->command, ".")
                                                : command_line_describe_process(options->pid);
    session_begin(&recorder->session, file, command);
    if (!start_target(recorder, error))
        return false;
    recorder->started_ns = clock_now_ns();
    recorder->deadline_ns =
        options->duration_ns ? recorder->started_ns + options->duration_ns : UINT64_MAX;

    int niceness = session_raise_priority();
    drain_until_done(recorder);
    setpriority(PRIO_PROCESS, 0, niceness);
    return true;
}

static void finish_launched_command(struct recorder *recorder, bool was_started,
                                    struct recording_result *result)
{
    if (!recorder->launch.pid)
        return;
    if (!was_started || recorder->state.target_has_exited) {
        result->status = launch_wait_for_exit(&recorder->launch);
        return;
    }
    result->running_pid = recorder->launch.pid;
    result->status = recorder->state.interrupted_by ? 128 + recorder->state.interrupted_by : 0;
}

static bool set_partial_trace_error(const struct session *session, struct output *output,
                                    GError **error)
{
    const GError *cause = session->shared.error;
    g_autofree char *temporary_path =
        session->shared.totals.loops ? output_keep_temporary_file(output) : nullptr;
    return set_error(error, get_failure_kind(cause), "%s%s%s", cause->message,
                     temporary_path ? ". The rest was recorded in " : "", temporary_path ?: "");
}

static bool set_no_loop_error(const struct session *session, GError **error)
{
    if (!session->fallback_cause)
        return set_error(error, FAILURE_TRACING, NO_LOOP_ERROR);
    g_autofree char *agent_names = loop_kind_format_agent_names();
    return set_error(error, FAILURE_TRACING,
                     "saw no event loop. Without eBPF, only %s programs can be traced (%s)",
                     agent_names, session->fallback_cause->message);
}

/* A trace with no loop, or with an untraced process, never replaces an existing file. */
static bool finish_trace(struct recorder *recorder, struct output *output, int write_error,
                         GError **error)
{
    const struct session *session = &recorder->session;
    errno = write_error;
    if (write_error)
        return output_set_error(recorder->options->path, FAILURE_TRACING, error);
    if (session->shared.error)
        return set_partial_trace_error(session, output, error);
    if (session->shared.totals.loops == 0)
        return set_no_loop_error(session, error);
    return output_commit(output, error);
}

bool recorder_record_trace(const struct recording_options *options, struct recording_result *result,
                           GError **error)
{
    struct recorder recorder = {.options = options};
    struct launch_options launch_options = {options->command, options->with_promises,
                                            loop_kind_prepare_environment};
    g_autoptr(output_t) output = nullptr;
    *result = (struct recording_result){};
    if (options->command && !launch_prepare(&recorder.launch, &launch_options, error))
        return false;
    sighandler_t on_broken_pipe = signal(SIGPIPE, SIG_IGN); /* keep supervising the command */
    recorder.pid = options->command ? recorder.launch.pid : options->pid;
    signal_source_open(&recorder.signals, (int[]){0});

    bool traced =
        session_open(&recorder.session,
                     options->command ? SESSION_MODE_LAUNCH : SESSION_MODE_ATTACH, error) &&
        (output = output_open_recording(options->path, error)) &&
        trace_target(&recorder, output->file, error);
    result->is_tcp_only = traced && capture_is_tcp_only(recorder.session.shared.backend);
    int write_error = session_close(&recorder.session);
    finish_launched_command(&recorder, traced, result);
    traced = traced && finish_trace(&recorder, output, write_error, error);

    result->totals = recorder.session.shared.totals;
    result->was_interrupted = recorder.state.interrupted_by != 0;
    result->was_in_process = recorder.session.fallback_cause != nullptr;
    g_clear_error(&recorder.session.shared.error);
    g_clear_error(&recorder.session.fallback_cause);
    signal_source_close(&recorder.signals);
    signal(SIGPIPE, on_broken_pipe);
    return traced;
}
