/*
 * Traces that release 0.1.0 recorded, each with that release's JSON report. They are never
 * regenerated: every later release must read them completely.
 */
#include "common/trace/reader.h"
#include "tests/support/support.h"

SUITE(trace_compatibility);

#define FORMAT_1 SOURCE_DIR "/tests/traces/format-1/"

static const char *const names[] = {"runtime", "node", "attached", "epoll", "in-process", "lossy"};

static char *get_fixture_path(const char *name, const char *suffix)
{
    return defer_free(g_strconcat(FORMAT_1, name, suffix, nullptr), g_free);
}

/* An object in `actual` may have keys that `expected` lacks. */
static void expect_json_subset(json_t *expected, json_t *actual, const char *path)
{
    const char *key;
    size_t index;
    json_t *child;
    if (json_is_object(expected)) {
        json_object_foreach(expected, key, child)
            expect_json_subset(child, json_object_get(actual, key),
                               defer_free(g_strjoin(".", path, key, nullptr), g_free));
    } else if (json_is_array(expected)) {
        cr_assert_eq(json_array_size(actual), json_array_size(expected), "%s differs", path);
        json_array_foreach(expected, index, child)
            expect_json_subset(child, json_array_get(actual, index), FORMAT("%s.%zu", path, index));
    } else {
        cr_assert(json_equal(expected, actual), "%s differs", path);
    }
}

Test(trace_compatibility, format_1_traces_match_their_stored_reports)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        json_auto_t *expected = json_load_file(get_fixture_path(names[i], ".json"), 0, nullptr);
        cr_assert(expected);
        expect_json_subset(expected, get_json_report(get_fixture_path(names[i], ".trace")),
                           names[i]);
    }
}

/* Each mask has one bit for each enum value that occurs in the traces. */
struct coverage {
    uint32_t events, phases, queues, sources, owners, off_cpu_states;
    bool has_inlining, has_loss, has_unsupported_runtime, is_in_process;
};

static void add_loop_coverage(struct coverage *coverage, const struct trace *trace,
                              const struct trace_loop *loop)
{
    struct event_cursor *cursor = event_cursor_new(trace, loop);
    for (struct event event; event_cursor_read(cursor, &event, 1, nullptr) == 1;) {
        coverage->events |= EVENT_BIT(event.kind);
        coverage->phases |= 1U << event.phase;
    }
    event_cursor_free(cursor);
    for (guint i = 0; i < loop->sites->len; i++) {
        coverage->queues |= 1U << trace_loop_get_site(loop, i)->queue;
        coverage->sources |= 1U << trace_loop_get_site(loop, i)->source;
    }
}

static void add_trace_coverage(struct coverage *coverage, const struct trace *trace)
{
    for (guint i = 0; i < trace->loops->len; i++)
        add_loop_coverage(coverage, trace, trace_get_loop(trace, i));
    for (guint i = 0; i < trace->frames->len; i++) {
        coverage->owners |= 1U << trace_get_frame(trace, i)->category;
        coverage->has_inlining |= trace_get_frame(trace, i)->inlined_into != nullptr;
    }
    for (guint i = 0; i < trace->reasons->len; i++)
        coverage->off_cpu_states |= 1U << trace_get_reason(trace, i)->state;
    coverage->has_loss |= trace->lost_kernel_events > 0;
    coverage->has_unsupported_runtime |= trace->unsupported_runtime.name != nullptr;
    coverage->is_in_process |= trace->is_in_process;
}

Test(trace_compatibility, format_1_traces_cover_every_enum_value)
{
    struct coverage coverage = {};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(trace_t) trace = trace_open(get_fixture_path(names[i], ".trace"), nullptr);
        cr_assert(trace);
        add_trace_coverage(&coverage, trace);
    }
    cr_assert_eq(coverage.events, (2U << EVENT_QUEUED) - 1);
    cr_assert_eq(coverage.phases, (2U << PHASE_CLOSE) - 1);
    cr_assert_eq(coverage.queues, (2U << QUEUE_MICROTASK) - 1);
    cr_assert_eq(coverage.sources, (2U << SOURCE_WORK) - 1);
    cr_assert_eq(coverage.owners, (2U << FRAME_PACKAGE) - 1);
    cr_assert_eq(coverage.off_cpu_states, (2U << OFF_CPU_STOPPED) - 1);
    cr_assert(coverage.has_inlining && coverage.has_loss && coverage.has_unsupported_runtime &&
              coverage.is_in_process);
}

Test(trace_compatibility, io_budget_is_undecided_for_a_node_loop_without_io_records)
{
    expect_status(run_command(LOOPSCOPE " check --max-block 10s --max-wait io=1s %s",
                              get_fixture_path("in-process", ".trace")),
                  3);
}
