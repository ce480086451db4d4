#include "top.h"

#include "commands.h"

#include <unistd.h>

#define DEFAULT_INTERVAL "1s"

static const struct usage usage = {
    LIVE_SESSION_OPERANDS,
    "Shows a running program's event loops: how busy they are, what waits, and each stall\n"
    "while it lasts. Without a terminal, it prints a line for each interval.",
    "  sudo loopscope top -p 4242\n"
    "  sudo loopscope top -p 4242 --interval 5s -d 60 | tee minute.txt",
};

bool top_fill_interval(struct top *top, const struct snapshot *snapshot)
{
    snapshot_totals_add(&top->interval, snapshot);
    return top->interval.end_ns - top->interval.start_ns + LIVE_FLUSH_PERIOD_NS / 2 >=
           top->interval_ns;
}

void top_start_next_interval(struct top *top)
{
    snapshot_totals_clear(&top->interval);
    snapshot_totals_init(&top->interval, top->interval.end_ns);
}

char *top_write_trace(const struct top *top)
{
    g_autoptr(GError) error = nullptr;
    g_autofree char *path = trace_store_write(&top->store, top->session.flight_recorder, &error);
    return path ? g_strconcat("wrote ", path, nullptr) : g_strdup(error->message);
}

static bool parse_interval(const char *text, uint64_t *interval_ns, GError **error)
{
    return options_parse_duration("--interval", text, SECOND, interval_ns, error) &&
           (*interval_ns >= LIVE_FLUSH_PERIOD_NS ||
            set_error(error, FAILURE_INPUT, "--interval: '%s' is less than the minimum of %ums",
                      text, (unsigned)(LIVE_FLUSH_PERIOD_NS / MS)));
}

int command_top(char **arguments, GError **error)
{
    g_autofree char *interval = nullptr;
    const GOptionEntry entries[] = {
        {"interval", 'i', 0, G_OPTION_ARG_FILENAME, &interval,
         "Length of each statistics interval (default: " DEFAULT_INTERVAL ")", "SECONDS"},
        {},
    };
    struct top top = {};
    if (live_session_parse(&top.session, arguments, &usage, entries, error) &&
        parse_interval(interval ?: DEFAULT_INTERVAL, &top.interval_ns, error) &&
        live_session_start(&top.session, error)) {
        g_autofree char *file_prefix = live_session_format_file_prefix(&top.session);
        top.store = (struct trace_store){".", file_prefix};
        snapshot_totals_init(&top.interval, top.session.start_ns);
        bool has_screen = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
                          g_strcmp0(g_getenv("TERM"), "dumb") != 0;
        (has_screen ? top_run_interactive : top_run_batch)(&top, error);
        snapshot_totals_clear(&top.interval);
    }
    live_session_finish(&top.session, error);
    return 0;
}
