#include "target.h"

#include "cli/common/status_line.h"
#include "common/base/clock.h"
#include "reports/format/format.h"
#include "reports/format/summary_format.h"

#include <unistd.h>

constexpr uint64_t recording_message_delay_ns = SECOND;

/* Which one-time messages have been printed. */
struct progress_state {
    bool is_launched;
    bool has_printed_recording;
    bool has_printed_target_exit;
    bool has_printed_no_loop;
};

/* The unparsed option values. */
struct raw_target_options {
    char *pid;
    char *duration;
    gboolean with_promises;
};

static void raw_target_options_clear(struct raw_target_options *raw_options)
{
    g_free(raw_options->pid);
    g_free(raw_options->duration);
}

typedef struct raw_target_options raw_target_options_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(raw_target_options_t, raw_target_options_clear)

static bool read_options(struct target *target, struct raw_target_options *raw_options,
                         char **arguments, const struct usage *usage,
                         const GOptionEntry *extra_entries, const char *output_help, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &target->path, output_help, "TRACE"},
        {"pid", 'p', 0, G_OPTION_ARG_FILENAME, &raw_options->pid,
         "Attach to this process and its descendants", "PID"},
        {"duration", 'd', 0, G_OPTION_ARG_FILENAME, &raw_options->duration,
         "With -p: stop after SECONDS (default: at Ctrl-C or process exit)", "SECONDS"},
        {"promises", 0, 0, G_OPTION_ARG_NONE, &raw_options->with_promises,
         "With a Node command: also record promise reactions, which slows them"},
        {},
    };
    return (target->command = options_parse(arguments, usage, entries, extra_entries, error));
}

static bool parse_recording_options(struct target *target,
                                    const struct raw_target_options *raw_options, const char *name,
                                    GError **error)
{
    target->options.command = target->command[0] ? target->command : nullptr;
    if (!raw_options->pid == !target->options.command)
        return set_error(error, FAILURE_INPUT, "%s needs one target: either -- COMMAND or -p PID",
                         name);
    if (raw_options->duration && !raw_options->pid)
        return set_error(error, FAILURE_INPUT,
                         "--duration requires -p; a command is recorded until it exits");
    if (raw_options->with_promises && raw_options->pid)
        return set_error(
            error, FAILURE_INPUT,
            "--promises requires a command; it cannot be enabled in a running process");
    target->options.with_promises = raw_options->with_promises;
    return (!raw_options->pid ||
            options_parse_pid(raw_options->pid, &target->options.pid, error)) &&
           (!raw_options->duration ||
            options_parse_duration("--duration", raw_options->duration, SECOND,
                                   &target->options.duration_ns, error));
}

bool target_parse(struct target *target, char **arguments, const struct usage *usage,
                  const GOptionEntry *extra_entries, GError **error)
{
    g_auto(raw_target_options_t) raw_options = {};
    if (!read_options(target, &raw_options, arguments, usage, extra_entries,
                      "Write the trace to TRACE (default: " DEFAULT_TRACE_PATH ")", error))
        return false;
    if (!target->path)
        target->path = g_strdup(DEFAULT_TRACE_PATH);
    return parse_recording_options(target, &raw_options, arguments[0], error);
}

bool target_parse_or_trace(struct target *target, char **arguments, const struct usage *usage,
                           const GOptionEntry *extra_entries, GError **error)
{
    g_auto(raw_target_options_t) raw_options = {};

    if (!read_options(target, &raw_options, arguments, usage, extra_entries,
                      "Keep the trace, in TRACE", error))
        return false;
    if (usage_expects_command(usage, arguments) || raw_options.pid)
        return parse_recording_options(target, &raw_options, arguments[0], error);
    if (g_strv_length(target->command) != 1)
        return set_error(
            error, FAILURE_INPUT,
            "%s needs one of -- COMMAND, -p PID or a trace, as in: loopscope %s -- ./run-tests",
            arguments[0], arguments[0]);
    if (target->path || raw_options.duration || raw_options.with_promises)
        return set_error(error, FAILURE_INPUT,
                         "-o, -d and --promises are for recording; put -- before a command");
    target->trace_path = target->command[0];
    return true;
}

void target_clear(struct target *target)
{
    g_free(target->path);
    g_strfreev(target->command);
}

static void print_message_once(bool *is_printed, const char *message)
{
    if (*is_printed)
        return;
    status_line_print_message("%s", message);
    *is_printed = true;
}

static void show_progress(const struct recording_state *state, void *data)
{
    struct progress_state *progress = data;
    const struct totals *totals = &state->totals;
    if (state->target_has_exited && totals->live_loops > 0)
        print_message_once(&progress->has_printed_target_exit,
                           "the target has exited, but a loop that it started is still running; "
                           "Ctrl-C ends the recording");
    if (progress->is_launched) {
        /* The command shares the terminal, and a progress line would corrupt its output. */
        if (state->elapsed_ns > recording_message_delay_ns && !state->interrupted_by &&
            isatty(STDERR_FILENO))
            print_message_once(&progress->has_printed_recording, "recording; Ctrl-C ends it");
        return;
    }
    if (totals->loops == 0)
        print_message_once(&progress->has_printed_no_loop, NO_LOOP_YET_NOTICE);
    status_line_show("Recording for %s: %s events, %s lost. Ctrl-C ends it.",
                     format_duration(state->elapsed_ns).text, format_count(totals->events).text,
                     format_count(totals->lost).text);
}

bool target_record(struct target *target, struct recording_result *result, GError **error)
{
    struct progress_state progress = {.is_launched = target->options.command != nullptr};
    struct recording_options options = target->options;
    options.path = target->path;
    options.on_progress = show_progress;
    options.data = &progress;
    bool recorded = recorder_record_trace(&options, result, error);
    status_line_clear();
    if (recorded && result->is_tcp_only)
        status_line_print_message("%s", ONLY_TCP_CAVEAT);
    if (result->running_pid)
        status_line_print_message("the command did not exit, and is still running as process %d",
                                  result->running_pid);
    return recorded;
}
