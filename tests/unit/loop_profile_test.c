/* The loop profiles of the targets, and the analysis of a loop that has none. */
#include "analyzer/explain/explain.h"
#include "analyzer/model/frame_patterns.h"
#include "analyzer/pipeline/analysis.h"
#include "tests/support/trace_builder.h"

SUITE(loop_profile);

/* Closes the trace and opens it, with its loop relabelled as `kind`. */
static const struct trace *reopen_as(struct trace_builder *builder, double end_ms, const char *kind)
{
    trace_builder_add_event(builder, end_ms, EVENT_CLOSE, 0);
    trace_builder_close(builder);
    struct trace *trace = defer_free(trace_open("t", nullptr), (GDestroyNotify)trace_unref);
    struct trace_loop *loop = trace->loops->pdata[0];
    g_free(loop->kind);
    loop->kind = g_strdup(kind);
    return trace;
}

static bool has_role(const char *function, enum frame_category category, enum frame_role role)
{
    return frame_has_role(&(struct frame){.function = (char *)function, .category = category},
                          role);
}

Test(loop_profile, patterns_are_globs)
{
    cr_assert(has_role("uv_run", FRAME_LOOP, FRAME_ROLE_LOOP_ENTRY));
    cr_assert_not(has_role("uv_run_once", FRAME_LOOP, FRAME_ROLE_LOOP_ENTRY));
    cr_assert_not(has_role("uv_ru", FRAME_LOOP, FRAME_ROLE_LOOP_ENTRY));
    cr_assert(has_role("uv__io_poll.cold", FRAME_LOOP, FRAME_ROLE_LOOP_ITERATION));
    cr_assert(has_role("Builtins_LdarHandler", FRAME_LOOP, FRAME_ROLE_TRAMPOLINE));
    cr_assert_not(has_role("Builtins_HandlerTable", FRAME_LOOP, FRAME_ROLE_TRAMPOLINE));
    cr_assert(has_role("node::Mutex::Lock", FRAME_LOOP, FRAME_ROLE_RUNTIME_CODE));
    cr_assert_not(has_role("node:lock", FRAME_LOOP, FRAME_ROLE_RUNTIME_CODE));
}

Test(loop_profile, user_code_has_no_role)
{
    cr_assert_not(has_role("uv_run", FRAME_USER, FRAME_ROLE_LOOP_ENTRY));
}

Test(loop_profile, pattern_with_caller_needs_both_frames)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t starting = trace_builder_add_stack(&builder, "uv_sem_wait@loop uv_once@loop main:3");
    uint32_t waiting = trace_builder_add_stack(&builder, "uv_sem_wait@loop main:3");
    const struct trace *trace = reopen_as(&builder, 1, "libuv");
    cr_assert(stack_awaits_background_threads(trace, starting));
    cr_assert_not(stack_awaits_background_threads(trace, waiting));
}

Test(loop_profile, outer_phase_wins_over_nested_loop)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t stack = trace_builder_add_stack(
        &builder, "uv__run_timers@loop spawn:2 node::Environment::CheckImmediate@loop");
    cr_assert_eq(stack_get_phase(reopen_as(&builder, 1, "node"), stack), PHASE_CHECK);
}

static enum finding_kind diagnose_collection(const char *kind)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t site = trace_builder_add_timer(&builder, "allocate", 0);
    uint32_t stack =
        trace_builder_add_stack(&builder, "v8::internal::Heap::MarkCompact@loop allocate:2");
    trace_builder_add_call(&builder, 1, 0, site, PHASE_TIMERS);
    trace_builder_add_samples(&builder, 2, 50, stack);
    trace_builder_add_event(&builder, 52, EVENT_END, 0);
    g_autoptr(analysis_t) analysis =
        analyse_trace(reopen_as(&builder, 53, kind), &(struct analysis_options){20 * MS}, nullptr);
    cr_assert_eq(analysis->findings->len, 1);
    return ((const struct finding *)analysis->findings->pdata[0])->worst.kind;
}

Test(loop_profile, gc_is_separated_only_if_profile_has_one)
{
    cr_assert_eq(diagnose_collection("node"), FINDING_GC);
    cr_assert_eq(diagnose_collection("libuv"), FINDING_BLOCKING_CPU);
}

static struct order_explanation explain_two_timers(const char *kind)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t first = trace_builder_add_timer(&builder, "first", 1);
    uint32_t second = trace_builder_add_timer(&builder, "second", 2);
    trace_builder_add_call(&builder, 1, 2, first, PHASE_TIMERS);
    trace_builder_add_call(&builder, 2, 3, second, PHASE_TIMERS);
    struct explanation explanation;
    cr_assert(explain_calls(reopen_as(&builder, 4, kind), (const char *[]){"first", "second"},
                            &explanation, nullptr));
    return explanation.order;
}

Test(loop_profile, unknown_kind_has_no_ordering_rules)
{
    cr_assert_eq(explain_two_timers("runtime").link_count, 1);
    struct order_explanation order = explain_two_timers("unregistered");
    cr_assert_eq(order.link_count, 0);
    cr_assert_eq(order.verdict, ORDER_NO_RULES);
}
