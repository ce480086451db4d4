#include "kernel_events.h"

#include "tracer/symbolize/stack_walker.h"

static uint32_t intern_sleep_reason(const struct kernel_event_context *context,
                                    const struct off_cpu_message *interval,
                                    const struct sleep_message *sleep)
{
    if (interval->kind == SWITCH_OUT_ASLEEP)
        return reason_table_get_sleep(context->reasons, interval, sleep ? &sleep->target : nullptr);
    return reason_table_get_plain(
        context->reasons, interval->kind == SWITCH_OUT_STOPPED ? OFF_CPU_STOPPED : OFF_CPU_POLLING);
}

/* woken_ns is stale if the thread was woken before it slept, until its next sleep ends. */
static bool was_woken(const struct off_cpu_message *interval)
{
    return interval->woken_ns &&
           (interval->message.time_ns || interval->woken_ns >= interval->switched_out_ns);
}

static void add_off_cpu_interval(const struct kernel_event_context *context, struct code_map *code,
                                 struct stream *stream, const struct off_cpu_message *interval)
{
    const struct sleep_message *sleep =
        interval->message.kind == MESSAGE_SLEEP ? (const struct sleep_message *)interval : nullptr;
    bool is_preempted = interval->kind == SWITCH_OUT_PREEMPTED;
    struct event event = {interval->switched_out_ns + context->clock_offset_ns,
                          .kind = EVENT_OFF_CPU};
    if (!is_preempted) {
        event.reason = intern_sleep_reason(context, interval, sleep);
        event.stack = sleep ? stack_walker_intern(context->frames, code, &sleep->stack).id : 0;
        stream_add_kernel_event(stream, event);
    }
    if (is_preempted || was_woken(interval)) {
        if (!is_preempted)
            event.time_ns = MAX(event.time_ns, interval->woken_ns + context->clock_offset_ns);
        event.reason = reason_table_get_plain(
            context->reasons, interval->was_throttled ? OFF_CPU_THROTTLED : OFF_CPU_RUNNABLE);
        event.stack = 0;
        stream_add_kernel_event(stream, event);
    }
    /* For an ongoing interval, repeat EVENT_OFF_CPU to show that it lasted until flush_ns. */
    if (interval->message.time_ns)
        event = (struct event){interval->message.time_ns + context->clock_offset_ns,
                               .kind = EVENT_ON_CPU};
    else
        event.time_ns = MAX(event.time_ns, context->flush_ns);
    stream_add_kernel_event(stream, event);
}

void kernel_events_add(const struct kernel_event_context *context, struct code_map *code,
                       struct stream *stream, const struct message *message)
{
    uint64_t time_ns = message->time_ns + context->clock_offset_ns;
    if (message->kind == MESSAGE_ARRIVAL) {
        const struct arrival_message *arrival = (const struct arrival_message *)message;
        if (stream_is_first_unread(stream, arrival))
            stream_add_arrival(stream, arrival, time_ns);
    } else if (message->kind == MESSAGE_SAMPLE) {
        struct interned_stack stack = stack_walker_intern(
            context->frames, code, &((const struct sample_message *)message)->stack);
        stream_add_kernel_event(stream,
                                (struct event){time_ns, .invocation_hash = stack.invocation_hash,
                                               .stack = stack.id, .kind = EVENT_SAMPLE});
    } else {
        add_off_cpu_interval(context, code, stream, (const struct off_cpu_message *)message);
    }
}
