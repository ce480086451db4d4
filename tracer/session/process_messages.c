/* Dispatches the kernel's messages about a thread to its loop, creating the loop if needed. */
#include "process_state.h"

#include "tracer/symbolize/stack_walker.h"

static void handle_pool_event(struct process *process, const struct uprobe_event *event)
{
    const struct kernel_event_context *context = &process->shared->kernel_events;
    uint64_t time_ns = event->message.time_ns + context->clock_offset_ns;
    const struct stack_copy *stack = &((const struct uprobe_event_with_stack *)event)->stack;
    if (event->kind == UPROBE_WAKE_LOOP)
        process_add_wakeup(process, event->value, time_ns);
    else if (event->kind == UPROBE_END_WORK)
        job_tracker_end_job(process->jobs, event, time_ns);
    else if (uprobe_starts_job(event->kind))
        job_tracker_start_job(process->jobs, event, time_ns);
    else
        job_tracker_submit_job(
            process->jobs, event, time_ns,
            event->message.kind == MESSAGE_UPROBE
                ? 0
                : stack_walker_intern(context->frames, &process->code, stack).id);
}

void process_add_wakeup(struct process *process, uint64_t key, uint64_t time_ns)
{
    if (process->jobs && g_hash_table_size(process->readers) > 0)
        wakeup_table_add(process->context.wakeups, key, (struct wakeup){time_ns});
}

static struct epoll_loop *open_epoll_loop(struct process *process, const struct message *message,
                                          const struct batch_reader *reader)
{
    const struct poll_message *poll = (const struct poll_message *)message;
    uint64_t time_ns = message->kind == MESSAGE_POLL && poll->sleep_start_ns ? poll->sleep_start_ns
                                                                             : message->time_ns;
    if (message->kind == MESSAGE_SLEEP)
        time_ns = ((const struct off_cpu_message *)message)->switched_out_ns;
    if (!reader)
        process_scan(process, (pid_t)message->tid, false);
    struct epoll_loop *loop =
        g_hash_table_lookup(process->epoll_loops, GUINT_TO_POINTER(message->tid));
    if (loop) /* the scan found a batch that the thread has opened since */
        return loop;
    loop = process_add_epoll_loop(process, (pid_t)message->tid, message->poll_fd, reader,
                                  time_ns + process->shared->kernel_events.clock_offset_ns);
    process_attach_loop_uprobes(process);
    return loop;
}

static bool begins_loop(struct process *process, const struct message *message)
{
    if (process->code.ranges->len == 0)
        process_scan(process, (pid_t)message->tid, false);
    const struct loop_kind_ops *kind = process->runtime_kind;
    if (process->is_ignored)
        return false;
    return kind && kind->is_worker_loop && message->tid != message->pid
               ? kind->is_worker_loop(&process->code, message)
               : message_begins_loop(message);
}

static bool reports_thread_state(const struct message *message)
{
    return message->kind == MESSAGE_SAMPLE || message->kind == MESSAGE_OFF_CPU ||
           message->kind == MESSAGE_SLEEP;
}

void process_prefetch_stack(struct process *process, const struct sleep_message *sleep)
{
    stack_walker_prefetch(process->shared->kernel_events.frames, &process->code, &sleep->stack);
}

void process_handle_thread_message(struct process *process, const struct message *message)
{
    const struct kernel_event_context *context = &process->shared->kernel_events;
    const struct uprobe_event *event = (const struct uprobe_event *)message;
    if ((message->kind == MESSAGE_UPROBE || message->kind == MESSAGE_UPROBE_WITH_STACK) &&
        (uprobe_submits_job(event->kind) || uprobe_starts_job(event->kind) ||
         uprobe_wakes_loop(event->kind))) {
        if (process->jobs)
            handle_pool_event(process, event);
        return;
    }
    struct epoll_loop *epoll_loop =
        g_hash_table_lookup(process->epoll_loops, GUINT_TO_POINTER(message->tid));
    struct batch_reader *reader = epoll_loop ? nullptr
                                             : g_hash_table_lookup(process->readers_by_thread,
                                                                   GUINT_TO_POINTER(message->tid));
    if (!epoll_loop &&
        (reader ? !batch_reader_counts_polls(reader) : begins_loop(process, message)))
        epoll_loop = open_epoll_loop(process, message, reader);
    if (epoll_loop)
        epoll_loop_process_message(epoll_loop, message, context->clock_offset_ns);
    if (message->kind == MESSAGE_LOOP_END)
        process_close_epoll_loop(process, (pid_t)message->tid, EVENT_CLOSE,
                                 message->time_ns + context->clock_offset_ns);
    else if (epoll_loop && reports_thread_state(message))
        kernel_events_add(context, &process->code, epoll_loop_get_stream(epoll_loop), message);
    else if (!epoll_loop && reader &&
             (reports_thread_state(message) || message->kind == MESSAGE_ARRIVAL))
        kernel_events_add(context, &process->code, batch_reader_get_stream(reader), message);
}
