#include "recording.h"

#include "support.h"

#include <signal.h>

json_t *get_json_report(const char *trace)
{
    return parse_json(run_ok(LOOPSCOPE " report --json %s", trace).out);
}

json_t *get_json_calls(const char *trace)
{
    json_t *calls = parse_json("[]");
    char *rest = (char *)run_ok(LOOPSCOPE " report --calls %s", trace).out;
    for (char *end; (end = strchr(rest, '\n')); rest = end + 1) {
        *end = '\0';
        json_array_append(calls, parse_json(rest));
    }
    return calls;
}

json_t *record_and_report(const char *format, ...)
{
    run_ok(LOOPSCOPE " record -o t -- %s", FORMAT_ARGUMENTS(format));
    json_t *report = get_json_report("t");
    expect_integer(report, "capture.lost", 0);
    cr_assert(json_is_false(get_json_path(report, "capture.truncated")));
    return report;
}

int64_t get_wait_ns(json_t *call)
{
    return get_json_integer(call, "started_ns") - get_json_integer(call, "enqueued_ns");
}

const char *get_text_report(void)
{
    return run_ok(LOOPSCOPE " report t").out;
}

struct child *attach_tracer(pid_t pid, const char *trace)
{
    struct child *tracer = spawn_command(LOOPSCOPE " record -o %s -p %d", trace, pid);
    wait_for_wait_channel(tracer->pid, "poll");
    return tracer;
}

json_t *stop_recording(struct child *tracer, pid_t target)
{
    wait_for_wait_channel(target, "poll");
    kill(tracer->pid, SIGINT);
    wait_for_exit(tracer);
    json_t *report = get_json_report("t");
    expect_integer(report, "capture.lost", 0);
    return report;
}
