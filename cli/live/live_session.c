#include "live_session.h"

#include "cli/common/analysis_options.h"
#include "reports/format/format.h"
#include "tracer/live/live_reader.h"
#include "tracer/loops/loop_kind.h"
#include "tracer/os/cgroup.h"
#include "tracer/os/output.h"
#include "tracer/session/recorder.h"
#include "warning_filter.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define DEFAULT_WINDOW "15s"

enum {
    MAX_FILE_PREFIX_LENGTH = 160, /* with the timestamp, a name stays under NAME_MAX */
    FLIGHT_RECORDER_BYTES = 8 << 20,
    OUTPUT_TIMEOUT_MS = 2000,
};

static bool parse_target(struct live_session *session, const char *name, const char *pid,
                         const char *cgroup, GError **error)
{
    if (!pid == !cgroup)
        return set_error(error, FAILURE_INPUT,
                         "%s needs one target: either -p PID or --cgroup PATH", name);
    if (pid)
        return options_parse_pid(pid, &session->options.pid, error);
    return (session->options.cgroup = cgroup_find_directory(cgroup, error));
}

bool live_session_parse(struct live_session *session, char **arguments, const struct usage *usage,
                        const GOptionEntry *extra_entries, GError **error)
{
    g_autofree char *pid = nullptr;
    g_autofree char *cgroup = nullptr;
    g_autofree char *duration = nullptr;
    g_autofree char *threshold = nullptr;
    g_autofree char *window = nullptr;
    const GOptionEntry entries[] = {
        {"pid", 'p', 0, G_OPTION_ARG_FILENAME, &pid, "Attach to this process and its descendants",
         "PID"},
        {"cgroup", 0, 0, G_OPTION_ARG_FILENAME, &cgroup,
         "Attach to the processes in this cgroup, including future ones", "PATH"},
        {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &duration, "Stop after SECONDS", "SECONDS"},
        THRESHOLD_ENTRY(&threshold),
        {"window", 0, 0, G_OPTION_ARG_FILENAME, &window,
         "Length of the history that a trace contains (default: " DEFAULT_WINDOW ")", "TIME"},
        {},
    };
    *session = (struct live_session){.window_bytes = FLIGHT_RECORDER_BYTES};
    g_auto(GStrv) operands = options_parse(arguments, usage, entries, extra_entries, error);
    if (operands && *operands)
        return set_error(error, FAILURE_INPUT,
                         "%s does not accept the operand '%s'; give -p PID or --cgroup PATH",
                         arguments[0], *operands);
    return operands && parse_target(session, arguments[0], pid, cgroup, error) &&
           parse_threshold_option(threshold, &session->threshold_ns, error) &&
           (!duration || options_parse_duration("--duration", duration, SECOND,
                                                &session->options.duration_ns, error)) &&
           options_parse_duration("--window", window ?: DEFAULT_WINDOW, 0, &session->window_ns,
                                  error);
}

char *live_session_format_file_prefix(const struct live_session *session)
{
    g_autofree char *name =
        session->options.pid ? loop_kind_read_process_name(session->options.pid) : nullptr;
    char *prefix = name ? g_strdup_printf("%s-%d", name, session->options.pid)
                        : g_path_get_basename(session->options.cgroup);
    prefix[strnlen(prefix, MAX_FILE_PREFIX_LENGTH)] = '\0';
    if (!g_ascii_isalnum(*prefix)) /* avoid a leading dot or dash */
        *prefix = '_';
    return g_strcanon(prefix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.@", '_');
}

bool live_session_start(struct live_session *session, GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    output_catch_file_size_signal();
    signal_source_open(&session->signals, (int[]){SIGUSR1, SIGWINCH, 0});
    session->out = line_writer_new(STDOUT_FILENO);
    session->err = line_writer_new(STDERR_FILENO);
    session->flight_recorder = flight_recorder_new(session->window_ns, session->window_bytes);
    session->recorder = live_recorder_start(session->options, error);
    session->start_ns = clock_now_ns();
    return session->recorder;
}

void live_session_stop(struct live_session *session)
{
    session->was_stopped = true;
    live_recorder_stop(session->recorder);
}

void live_session_print_message(struct live_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    line_writer_printf(&session->err, "loopscope: %s", text);
}

static void print_notice(const char *text, void *session)
{
    live_session_print_message(session, "%s", text);
}

struct live_session_state {
    struct live_session *session;
    struct live_session_handlers handlers;
    struct warning_filter warnings;
    int reported_error; /* the last errno reported for standard output */
};

static void flush_output(struct live_session_state *state)
{
    struct live_session *session = state->session;
    line_writer_flush(&session->out, 0);
    line_writer_flush(&session->err, 0);
    if (session->out.error == EPIPE) /* the reader closed the pipe */
        live_session_stop(session);
    else if (session->out.error && session->out.error != state->reported_error)
        live_session_print_message(session, "cannot write to standard output: %s",
                                   g_strerror(session->out.error));
    state->reported_error = session->out.error;
    if (session->out.dropped_count && session->out.buffer->len == 0) {
        live_session_print_message(
            session, "%s lines were dropped because the standard output buffer was full",
            format_count(session->out.dropped_count).text);
        session->out.dropped_count = 0;
    }
}

static void on_snapshot(const struct snapshot *snapshot, void *data)
{
    struct live_session_state *state = data;
    struct live_session *session = state->session;
    session->has_seen_loop |= snapshot->loops->len > 0;
    live_recorder_set_stalled(session->recorder, snapshot->open->len > 0);
    warning_filter_process_snapshot(&state->warnings, session->recorder, snapshot);
    state->handlers.on_snapshot(snapshot, state->handlers.data);
    flush_output(state);
}

static void process_signals(struct live_session *session,
                            const struct live_session_handlers *handlers)
{
    for (int signal; (signal = signal_source_read(&session->signals).signal);) {
        if (signal == SIGUSR1 || signal == SIGWINCH)
            handlers->on_signal(signal, handlers->data);
        else
            live_session_stop(session);
    }
}

bool live_session_run(struct live_session *session, struct live_session_handlers handlers,
                      GError **error)
{
    struct live_session_state state = {session, handlers, {print_notice, session}};
    if (handlers.on_notice)
        state.warnings = (struct warning_filter){handlers.on_notice, handlers.data};
    struct live_analyzer *live = live_analyzer_new(session->threshold_ns, on_snapshot, &state);
    struct live_reader *reader =
        live_reader_new(live_recorder_get_pipe(session->recorder), session->flight_recorder,
                        live_analyzer_get_handlers(live));
    struct pollfd sources[] = {{fileno(live_recorder_get_pipe(session->recorder)), POLLIN, 0},
                               {session->signals.fd, POLLIN, 0},
                               {handlers.on_input ? STDIN_FILENO : -1, POLLIN, 0}};
    do {
        poll(sources, G_N_ELEMENTS(sources) - session->was_stopped, -1);
        if (sources[1].revents)
            process_signals(session, &handlers);
        if (sources[2].revents & ~POLLIN) /* the terminal hung up */
            live_session_stop(session);
        else if (sources[2].revents && handlers.on_input && !session->was_stopped)
            handlers.on_input(handlers.data);
    } while (!sources[0].revents || live_reader_read(reader));
    live_reader_free(reader);
    live_analyzer_free(live);
    warning_filter_clear(&state.warnings);
    return session->has_seen_loop || session->was_stopped ||
           set_error(error, FAILURE_TRACING, NO_LOOP_ERROR);
}

static void finish_output(struct live_session *session, GError **error)
{
    const struct line_writer *out = &session->out;
    line_writer_flush(&session->out, OUTPUT_TIMEOUT_MS);
    line_writer_flush(&session->err, OUTPUT_TIMEOUT_MS);
    /* If standard error is full too, printing the error would block. */
    if ((out->buffer->len || out->dropped_count) && out->error != EPIPE && !*error &&
        poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0)
        set_error(error, FAILURE_INPUT, "cannot write all of standard output: %s",
                  out->error ? g_strerror(out->error) : "timed out waiting for its reader");
    line_writer_clear(&session->out);
    line_writer_clear(&session->err);
}

void live_session_finish(struct live_session *session, GError **error)
{
    if (session->recorder && live_recorder_has_target_exited(session->recorder) && !*error)
        live_session_print_message(session, "the target has exited");
    g_clear_pointer(&session->recorder, live_recorder_free);
    if (session->flight_recorder) {
        finish_output(session, error);
        flight_recorder_free(session->flight_recorder);
        signal_source_close(&session->signals);
    }
    g_free((char *)session->options.cgroup);
}
