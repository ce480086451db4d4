/* Starts `loopscope watch`, and reads its log and metrics. */
#pragma once

#include "support.h"

struct watch_process {
    struct child *child;
    int port;
};

/* Starts "TOOL watch ARGUMENTS" with traces in "d", and returns once it is attached. */
struct watch_process spawn_watch_with(const char *tool, const char *arguments);
#define spawn_watch(...) spawn_watch_with(LOOPSCOPE, FORMAT(__VA_ARGS__))

/* Reads the next log line, skipping cpu-starved findings, and asserts its `kind`. */
json_t *read_finding(struct watch_process watcher, const char *kind);
json_t *read_ended_finding(struct watch_process watcher, const char *kind);

/* `series` is the metric name and labels, without the prefix "loopscope_". */
double get_metric(struct watch_process watcher, const char *series);
void wait_for_metric(struct watch_process watcher, const char *series, double min_value);

/* Sends SIGUSR1, waits for the trace, and returns its JSON report. */
json_t *request_trace(struct watch_process watcher);

/* Sends SIGTERM, as systemd does, and asserts status 0. */
struct command_result stop_watch(struct watch_process watcher);

/* Starts tests/programs/service, and returns when its loop exists. */
struct child *start_service(void);

/* Blocks the service for 100 ms, and returns when its delayed heartbeat has run. */
void stall_service(struct child *service);
