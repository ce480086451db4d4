/* What top and watch share: the target options, and the loop that analyses the recording. */
#pragma once

#include "analyzer/live/live_analyzer.h"
#include "cli/common/options.h"
#include "line_writer.h"
#include "tracer/live/live_recorder.h"
#include "tracer/os/signal_source.h"

#define LIVE_SESSION_OPERANDS "(-p PID | --cgroup PATH)"

struct live_session {
    /* From the options */
    struct live_recorder_options options;
    uint64_t threshold_ns;
    uint64_t window_ns;
    size_t window_bytes;

    /* Set by live_session_start() */
    struct signal_source signals;
    struct live_recorder *recorder;
    struct line_writer out;
    struct line_writer err;
    struct flight_recorder *flight_recorder;
    uint64_t start_ns;
    bool has_seen_loop;
    bool was_stopped;
};

struct live_session_handlers {
    snapshot_handler on_snapshot;
    void (*on_signal)(int signal, void *data);       /* SIGUSR1 or SIGWINCH */
    void (*on_notice)(const char *text, void *data); /* NULL for standard error */
    void (*on_input)(void *data);                    /* NULL to ignore standard input */
    void *data;
};

/* Parses -p, --cgroup, -d, --threshold and --window, along with the caller's own entries. */
[[nodiscard]] bool live_session_parse(struct live_session *session, char **arguments,
                                      const struct usage *usage, const GOptionEntry *extra_entries,
                                      GError **error);

/* Attaches to the target. Call it before starting any thread. */
[[nodiscard]] bool live_session_start(struct live_session *session, GError **error);

/* Returns when the target exits or the session is stopped. Fails if the target had no loop. */
bool live_session_run(struct live_session *session, struct live_session_handlers handlers,
                      GError **error);
void live_session_stop(struct live_session *session);

/* Queues a message for standard error. */
void live_session_print_message(struct live_session *session, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Returns the prefix of trace file names, such as "server-4242" or "shop.service". */
char *live_session_format_file_prefix(const struct live_session *session);

/* Detaches, and flushes the buffered output. Fails if any output was lost. */
void live_session_finish(struct live_session *session, GError **error);
