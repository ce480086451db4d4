#include "watch_process.h"

#include <signal.h>

struct watch_process spawn_watch_with(const char *tool, const char *arguments)
{
    struct child *child = spawn_command("%s watch --listen 0 -o d %s", tool, arguments);
    wait_until("grep -q /metrics %s", child->err_path);
    const char *port = run_ok("grep -oP '127.0.0.1:\\K[0-9]+' %s", child->err_path).out;
    return (struct watch_process){child, (int)strtol(port, nullptr, 10)};
}

json_t *read_finding(struct watch_process watcher, const char *kind)
{
    for (;;) {
        json_t *finding = parse_json(read_line(watcher.child));
        if (!g_str_equal(get_json_string(finding, "kind"), "cpu-starved")) {
            expect_string(finding, "kind", kind);
            return finding;
        }
    }
}

json_t *read_ended_finding(struct watch_process watcher, const char *kind)
{
    json_t *finding = read_finding(watcher, kind);
    return json_is_true(get_json_path(finding, "ongoing")) ? read_finding(watcher, kind) : finding;
}

double get_metric(struct watch_process watcher, const char *series)
{
    const char *page = run_ok("curl -sf --noproxy '*' 127.0.0.1:%d/metrics", watcher.port).out;
    const char *line_prefix = FORMAT("\nloopscope_%s ", series);
    expect_substring(page, line_prefix);
    return g_ascii_strtod(strstr(page, line_prefix) + strlen(line_prefix), nullptr);
}

void wait_for_metric(struct watch_process watcher, const char *series, double min_value)
{
    POLL_UNTIL(get_metric(watcher, series) >= min_value, "%s is below %g", series, min_value);
}

json_t *request_trace(struct watch_process watcher)
{
    double written = get_metric(watcher, "traces_total{outcome=\"written\"}");
    kill(watcher.child->pid, SIGUSR1);
    wait_for_metric(watcher, "traces_total{outcome=\"written\"}", written + 1);
    return get_json_report("\"$(ls -d d/*.trace | tail -1)\"");
}

struct command_result stop_watch(struct watch_process watcher)
{
    kill(watcher.child->pid, SIGTERM);
    return expect_status(wait_for_exit(watcher.child), 0);
}

struct child *start_service(void)
{
    struct child *service = spawn_command(PROGRAM("service"));
    read_pid(service);
    return service;
}

void stall_service(struct child *service)
{
    wait_for_iteration(service->pid); /* so that a new tracer has recorded the heartbeat */
    fputc('x', service->in);
    cr_assert_str_eq(read_line(service), "done\n");
    wait_for_wait_channel(service->pid, "poll");
}
