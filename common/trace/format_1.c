#include "format_1.h"

constexpr uint32_t ALL_QUEUES = 1U << QUEUE_MAIN | 1U << QUEUE_TIMERS | 1U << QUEUE_IO |
                                1U << QUEUE_IMMEDIATE | 1U << QUEUE_CLOSE | 1U << QUEUE_TICK |
                                1U << QUEUE_MICROTASK;
constexpr uint32_t NODE_AGENT_QUEUES = ALL_QUEUES & ~(1U << QUEUE_IO | 1U << QUEUE_CLOSE);

void format_1_migrate_record(const struct trace *trace, json_t *record)
{
    if (trace->format_version != 1 ||
        g_strcmp0(json_string_value(json_object_get(record, "note")), "unknown-v8") != 0)
        return;
    json_object_set_new(record, "note", json_string("unsupported-runtime"));
    json_object_set_new(record, "runtime", json_string("V8"));
}

/* An attached Node process has the same kind, but its callbacks are synthetic or native. */
static bool has_node_agent(const struct trace *trace, const struct trace_loop *loop)
{
    if (!g_str_equal(loop->kind, "node"))
        return false;
    for (guint i = 0; i < loop->sites->len; i++) {
        const struct frame *callback =
            trace_get_frame(trace, trace_loop_get_site(loop, i)->callback);
        if (!callback->module && !frame_is_synthetic(callback))
            return true;
    }
    return trace->is_in_process;
}

/* The agent recorded them only with --promises. */
static bool has_promise_reactions(const struct trace *trace, const struct trace_loop *loop)
{
    for (guint i = 0; i < loop->sites->len; i++)
        if (g_str_equal(trace_get_frame(trace, trace_loop_get_site(loop, i)->callback)->function,
                        FORMAT_1_REACTION_NAME))
            return true;
    return false;
}

static uint32_t derive_recorded_queues(const struct trace *trace, const struct trace_loop *loop)
{
    if (g_str_equal(loop->kind, "runtime"))
        return ALL_QUEUES;
    if (!has_node_agent(trace, loop))
        return 0;
    return has_promise_reactions(trace, loop) ? NODE_AGENT_QUEUES
                                              : NODE_AGENT_QUEUES & ~(1U << QUEUE_MICROTASK);
}

void format_1_derive_fields(struct trace *trace)
{
    if (trace->format_version != 1)
        return;
    for (guint i = 0; i < trace->frames->len; i++)
        for (struct frame *frame = trace->frames->pdata[i]; frame; frame = frame->inlined_into)
            frame->language = frame->defined_at ? g_intern_static_string("javascript") : nullptr;
    for (guint i = 0; i < trace->loops->len; i++) {
        struct trace_loop *loop = trace->loops->pdata[i];
        loop->recorded_queues = derive_recorded_queues(trace, loop);
    }
}
