#include "commands.h"
#include "live_session.h"
#include "metrics_server.h"
#include "reports/live/live_stall_format.h"
#include "trace_store.h"

#define DEFAULT_TRACE_DIRECTORY "loopscope-traces"
#define DEFAULT_DISK_BUDGET "256MB"
#define DEFAULT_MIN_GAP "10s"

/* The history before a finding that a deferred trace must still contain. */
constexpr uint64_t min_history_ns = SECOND;

static const struct usage usage = {
    LIVE_SESSION_OPERANDS,
    "Watches a running program for as long as it runs. Logs a line of JSON for each finding,\n"
    "and writes a trace of the time around it. SIGUSR1 writes a trace immediately.",
    "  sudo loopscope watch -p 4242\n"
    "  sudo loopscope watch --cgroup /system.slice/shop.service --listen 9464",
};

struct watcher {
    struct live_session session;
    struct trace_store store;
    struct metrics *metrics;
    uint64_t min_gap_ns;
    uint64_t next_allowed_ns;
    bool has_pending_trace; /* a finding occurred before next_allowed_ns */
    bool is_trace_requested;
};

static void on_signal(int signal, void *data)
{
    ((struct watcher *)data)->is_trace_requested |= signal == SIGUSR1;
}

/* Returns the trace's path, or NULL. */
static char *write_trace(struct watcher *watcher)
{
    g_autoptr(GError) error = nullptr;
    char *path = trace_store_write(&watcher->store, watcher->session.flight_recorder, &error);
    metrics_count_trace(watcher->metrics, path ? TRACE_WRITTEN : TRACE_FAILED);
    live_session_print_message(&watcher->session, "%s%s", path ? "wrote " : "",
                               path ?: error->message);
    watcher->has_pending_trace = watcher->is_trace_requested = false;
    return path;
}

/* A finding before next_allowed_ns defers its trace, if the window will still contain it. */
static char *write_trace_if_due(struct watcher *watcher, const struct snapshot *snapshot)
{
    bool has_finding = snapshot->finalized->len || snapshot->long_running->len;
    if (snapshot->time_ns >= watcher->next_allowed_ns &&
        (has_finding || watcher->has_pending_trace)) {
        watcher->next_allowed_ns = snapshot->time_ns + watcher->min_gap_ns;
        return write_trace(watcher);
    }
    watcher->has_pending_trace |= has_finding && watcher->next_allowed_ns + min_history_ns <=
                                                     snapshot->time_ns + watcher->session.window_ns;
    return watcher->is_trace_requested ? write_trace(watcher) : nullptr;
}

static void log_stalls(struct watcher *watcher, const struct snapshot *snapshot,
                       const GArray *stalls, const char *trace_path)
{
    for (guint i = 0; i < stalls->len; i++) {
        g_autofree char *line =
            format_live_stall_json(snapshot->trace, live_stalls_get(stalls, i), trace_path);
        line_writer_printf(&watcher->session.out, "%s", line);
    }
}

static void on_snapshot(const struct snapshot *snapshot, void *data)
{
    struct watcher *watcher = data;
    metrics_add(watcher->metrics, snapshot);
    g_autofree char *path = write_trace_if_due(watcher, snapshot);
    log_stalls(watcher, snapshot, snapshot->finalized, path);
    log_stalls(watcher, snapshot, snapshot->long_running, path);
}

static void run_watcher(struct watcher *watcher, const char *address, GError **error)
{
    struct live_session *session = &watcher->session;
    g_autofree char *file_prefix = live_session_format_file_prefix(session);
    g_autoptr(metrics_server_t) server = nullptr;
    watcher->store.file_prefix = file_prefix;
    session->window_bytes = MIN(session->window_bytes, watcher->store.budget_bytes / 2);
    if ((address && !(server = metrics_server_open(address, error))) ||
        !live_session_start(session, error) || !trace_store_prepare(&watcher->store, error) ||
        (server && !metrics_server_start(server, watcher->metrics, error)))
        return;
    live_session_print_message(session, "watching %s; traces go to %s%s%s",
                               live_recorder_get_command(session->recorder),
                               watcher->store.directory, server ? ", and metrics are at " : "",
                               server ? metrics_server_get_url(server) : "");
    if (!live_session_run(session,
                          (struct live_session_handlers){on_snapshot, on_signal, .data = watcher},
                          error))
        return;
    if (watcher->has_pending_trace || watcher->is_trace_requested)
        g_free(write_trace(watcher));
}

int command_watch(char **arguments, GError **error)
{
    g_autofree char *directory = nullptr;
    g_autofree char *budget = nullptr;
    g_autofree char *gap = nullptr;
    g_autofree char *address = nullptr;
    const GOptionEntry entries[] = {
        {"dir", 'o', 0, G_OPTION_ARG_FILENAME, &directory,
         "Write the traces to DIR (default: " DEFAULT_TRACE_DIRECTORY ")", "DIR"},
        {"disk-budget", 0, 0, G_OPTION_ARG_FILENAME, &budget,
         "Remove the oldest traces to stay within SIZE (default: " DEFAULT_DISK_BUDGET ")", "SIZE"},
        {"min-gap", 0, 0, G_OPTION_ARG_FILENAME, &gap,
         "Minimum time between the traces of findings (default: " DEFAULT_MIN_GAP ")", "TIME"},
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &address,
         "Serve Prometheus metrics, on loopback unless a host is given", "[HOST:]PORT"},
        {},
    };
    struct watcher watcher = {.metrics = metrics_new()};
    if (live_session_parse(&watcher.session, arguments, &usage, entries, error) &&
        options_parse_size("--disk-budget", budget ?: DEFAULT_DISK_BUDGET,
                           &watcher.store.budget_bytes, error) &&
        options_parse_duration("--min-gap", gap ?: DEFAULT_MIN_GAP, 0, &watcher.min_gap_ns,
                               error)) {
        watcher.store.directory = directory ?: DEFAULT_TRACE_DIRECTORY;
        run_watcher(&watcher, address, error);
    }
    live_session_finish(&watcher.session, error);
    metrics_free(watcher.metrics);
    return 0;
}
