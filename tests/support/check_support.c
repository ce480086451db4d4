#include "check_support.h"

void trace_builder_add_timer_call(struct trace_builder *builder, uint32_t timer, double start_ms,
                                  double end_ms)
{
    trace_builder_add_call(builder, start_ms, end_ms, timer, PHASE_TIMERS);
    trace_builder_add_event(builder, end_ms, EVENT_SLEEP, 0);
}

void trace_builder_close_at(struct trace_builder *builder, double ms)
{
    trace_builder_add_event(builder, ms, EVENT_CLOSE, 0);
    trace_builder_close(builder);
}

void write_blocking_trace(const char *path, const char *function, double ms)
{
    struct trace_builder builder = trace_builder_open(path, "app");
    uint32_t blocker = trace_builder_add_timer(&builder, function, 10);
    uint32_t heartbeat = trace_builder_add_timer(&builder, "heartbeat", 10);
    trace_builder_add_event(&builder, 0, EVENT_SLEEP, 0);
    trace_builder_add_call(&builder, 10, 10 + ms, blocker, PHASE_TIMERS);
    trace_builder_add_timer_call(&builder, heartbeat, 10 + ms, 10 + ms);
    trace_builder_close_at(&builder, 20 + ms);
}

const char *run_check(int status, const char *arguments)
{
    struct command_result result = expect_status(run_command(CHECK "%s", arguments), status);
    return defer_free(g_strconcat(result.out, result.err, nullptr), g_free);
}

json_t *read_valid_sarif(void)
{
    run_ok("node " SOURCE_DIR "/tests/support/validate-sarif.cjs s.json");
    return get_json_path(parse_json(read_file("s.json")), "runs.0");
}

const char *query_junit(const char *xpath)
{
    return g_strchomp((char *)run_ok("xmllint --xpath 'string(%s)' j.xml", xpath).out);
}
