/* Timeline entries from kernel events: off-CPU intervals, samples and socket arrivals. */
#include "loop_state.h"

void loop_state_end_off_cpu(struct loop_state *loop, bool is_ongoing)
{
    struct thread_sample *off_cpu = &loop->off_cpu;
    if (off_cpu->reason && off_cpu->reason->state != OFF_CPU_POLLING) {
        off_cpu->end_ns = loop->now_ns;
        off_cpu->is_ongoing = is_ongoing;
        loop_state_emit_entry(loop, TIMELINE_SAMPLE)->sample = *off_cpu;
    }
    off_cpu->reason = nullptr;
}

static void process_sample(struct loop_state *loop, const struct event *event)
{
    if (loop->mode != LOOP_BUSY)
        loop_state_wake(loop, true);
    loop_state_emit_entry(loop, TIMELINE_SAMPLE)->sample =
        (struct thread_sample){loop->now_ns,
                               loop->now_ns,
                               nullptr,
                               event->stack,
                               loop->running.number != 0,
                               .invocation_hash = event->invocation_hash};
}

/*
 * A long off-CPU interval is reported repeatedly. The last report may add fields such as `waker`.
 */
static void process_off_cpu(struct loop_state *loop, const struct off_cpu_reason *reason,
                            uint32_t stack)
{
    struct thread_sample *off_cpu = &loop->off_cpu;
    if (off_cpu->reason && off_cpu->reason->state == reason->state) {
        off_cpu->reason = reason;
        off_cpu->stack = stack ? stack : off_cpu->stack;
        return;
    }
    loop_state_end_off_cpu(loop, false);
    bool is_asleep = off_cpu_state_is_sleep(reason->state);
    /* If the first event after the attach is a sleep, the sleep is dated from the attach. */
    uint64_t since_ns = is_asleep && loop->attached_ns ? loop->attached_ns : loop->now_ns;
    if (is_asleep && loop->mode != LOOP_BUSY)
        loop_state_wake(loop, true);
    else if (reason->state == OFF_CPU_POLLING && !loop->running.number)
        loop_state_enter_poll(loop);
    else if (loop->mode == LOOP_POLLING && !loop->runnable_ns)
        loop->runnable_ns = loop->now_ns;
    *off_cpu = (struct thread_sample){since_ns, 0, reason, stack, loop->running.number != 0};
}

static void process_arrival(struct loop_state *loop, const struct event *event)
{
    struct descriptor *descriptor = descriptor_table_get(loop->descriptors, event->fd);
    descriptor_add_arrival(descriptor, loop->now_ns, event->backlog);
    descriptor->may_be_consumed = loop->running.number && loop->running_fd == event->fd &&
                                  loop->sites[loop->running.site].source == SOURCE_WATCH;
}

static void register_socket(struct loop_state *loop, const struct event *event)
{
    struct descriptor *descriptor = descriptor_table_get(loop->descriptors, event->fd);
    descriptor_clear_arrivals(descriptor); /* of an earlier socket with this number */
    descriptor->slot = get_synthetic_slot(event->fd);
    descriptor->has_slot = true;
    *slot_table_get(&loop->slots, descriptor->slot) =
        (struct slot){.site = event->site, .has_site = true, .epoch = loop->epoch};
}

static void report_job(struct loop_state *loop, const struct event *event)
{
    struct slot *slot = loop_state_get_slot(loop, event->slot);
    uint64_t began_ns = slot->detail ? MAX(slot->detail, event->time_ns) : 0;
    uint64_t ended_ns = MAX(slot->ready_ns, MAX(began_ns, event->time_ns));
    if (slot->work_site)
        loop_state_emit_entry(loop, TIMELINE_JOB)->job =
            (struct job){event->time_ns,      began_ns,    ended_ns, slot->work_site - 1,
                         slot->work_site - 1, event->stack};
    slot->epoch = 0;
}

void loop_state_process_kernel_event(struct loop_state *loop, const struct event *event)
{
    /* In a gap, the event cannot be attributed to a call. EVENT_QUEUED needs no call. */
    if (loop->mode == LOOP_UNKNOWN && !loop->attached_ns && event->kind != EVENT_QUEUED)
        return;
    loop->retained_event_count += event->kind == EVENT_ARRIVAL || event->kind == EVENT_QUEUED;
    if (event->kind == EVENT_ARRIVAL) {
        process_arrival(loop, event);
    } else if (event->kind == EVENT_SOCKET) {
        register_socket(loop, event);
    } else if (event->kind == EVENT_QUEUED) {
        report_job(loop, event);
    } else if (event->kind == EVENT_OFF_CPU) {
        process_off_cpu(loop, trace_get_reason(loop->trace, event->reason), event->stack);
    } else {
        loop_state_end_off_cpu(loop, false);
        if (event->kind == EVENT_SAMPLE)
            process_sample(loop, event);
    }
}

/* Returns the slot of the callback that certainly has yet to consume an arrival, or NULL. */
static const struct slot *find_waiting_slot(struct loop_state *loop,
                                            const struct descriptor *descriptor)
{
    if (!descriptor->has_slot || descriptor->may_be_consumed)
        return nullptr;
    const struct slot *slot = loop_state_get_slot(loop, descriptor->slot);
    return slot->has_site && source_has_descriptor(loop->sites[slot->site].source) ? slot : nullptr;
}

void loop_state_close_descriptor(struct loop_state *loop, uint32_t fd)
{
    struct descriptor *descriptor = descriptor_table_get(loop->descriptors, fd);
    const struct slot *waiter = find_waiting_slot(loop, descriptor);
    uint64_t ready_ns = descriptor_peek_arrival(descriptor);
    const struct call *timer = &loop->last_timer;
    /* `running` is the last call, even if unrecorded ticks or microtasks have followed it. */
    bool is_in_timer = timer->number && loop->running.phase == PHASE_TIMERS &&
                       loop->mode == LOOP_BUSY && timer->started_ns >= loop->woke_ns;
    if (is_in_timer && waiter && loop->sites[waiter->site].source != SOURCE_ACCEPT && ready_ns &&
        ready_ns < timer->enqueued_ns)
        loop_state_emit_entry(loop, TIMELINE_TIMEOUT_RACE)->timeout_race = (struct timeout_race){
            ready_ns, timer->enqueued_ns, loop->now_ns, timer->site, waiter->site};
    g_hash_table_remove(loop->descriptors, GUINT_TO_POINTER(fd));
}

struct pending_visit {
    const struct loop_state *loop;
    timeline_visitor visit;
    void *data;
};

static void visit_waiting_call(const struct pending_visit *pending, const struct slot *slot,
                               uint64_t ready_ns)
{
    struct timeline_entry entry = {
        TIMELINE_WAITING, .call = loop_state_create_unstarted_call(pending->loop, slot, ready_ns)};
    if (ready_ns >= pending->loop->now_ns) {
        entry.kind = TIMELINE_NOT_RUN;
        entry.call.is_unfinished = true;
    }
    if (ready_ns)
        pending->visit(&entry, pending->data);
}

static void visit_pending_slot(const struct slot *slot, void *data)
{
    const struct pending_visit *pending = data;
    if (slot->epoch != pending->loop->epoch || !slot->has_site)
        return;
    visit_waiting_call(pending, slot, slot->ready_ns);
    /* Behind a stall, a job that seems unfinished may only be waiting for the loop. */
    if (slot->work_site && !slot->last_started_ns &&
        pending->loop->slept_ns > pending->loop->woke_ns) {
        struct timeline_entry entry = {
            TIMELINE_JOB,
            .job = {slot->scheduled_ns, 0, pending->loop->now_ns, slot->work_site - 1, slot->site}};
        pending->visit(&entry, pending->data);
    }
}

void loop_state_foreach_pending(struct loop_state *loop, timeline_visitor visit, void *data)
{
    struct pending_visit pending = {loop, visit, data};
    GHashTableIter iterator;
    slot_table_foreach(&loop->slots, visit_pending_slot, &pending);
    g_hash_table_iter_init(&iterator, loop->descriptors);
    for (void *descriptor; g_hash_table_iter_next(&iterator, nullptr, &descriptor);) {
        const struct slot *waiter = find_waiting_slot(loop, descriptor);
        struct descriptor unread = *(struct descriptor *)descriptor;
        unread.unobserved_count = 0;
        while (waiter && descriptor_get_backlog(&unread)) {
            uint64_t arrival_ns = descriptor_pop_arrival(&unread);
            if (arrival_ns >= loop->last_idle_ns) /* the program ignores older ones */
                visit_waiting_call(&pending, waiter, arrival_ns);
        }
    }
}
