/* The ready time of an I/O callback, which the loop itself does not observe. */
#include "loop_state.h"

/* Binds `loop->next_fd` to `slot`, and returns its descriptor. */
static struct descriptor *bind_descriptor(struct loop_state *loop, uint32_t slot)
{
    struct descriptor *descriptor = descriptor_table_get(loop->descriptors, loop->next_fd);
    descriptor->slot = slot;
    descriptor->has_slot = true;
    loop->next_fd = NO_DESCRIPTOR;
    return descriptor;
}

void loop_state_schedule_io_call(struct loop_state *loop, const struct event *event)
{
    /* The tracer may have inserted this event between the loop's own two. */
    if (event->slot < FIRST_SYNTHETIC_SLOT)
        descriptor_clear_arrivals(bind_descriptor(loop, event->slot));
}

/* Returns the arrival time of the data or connection that this call handles, or 0. */
static uint64_t pop_arrival(struct loop_state *loop, const struct event *event)
{
    loop->running_fd = loop->next_fd;
    if (loop->next_fd == NO_DESCRIPTOR)
        return 0;
    uint64_t arrival_ns = descriptor_pop_arrival(bind_descriptor(loop, event->slot));
    /* A watch callback does its own reads. The previous poll would have reported older data. */
    bool is_stale =
        loop->sites[event->site].source == SOURCE_WATCH && arrival_ns < loop->previous_woke_ns;
    return is_stale ? 0 : arrival_ns;
}

/* Without a ready time, sets `call->enqueued_ns` to the earliest possible one. */
static void bound_wait(const struct loop_state *loop, const struct slot *slot, struct call *call)
{
    uint64_t after_ns = slot->scheduled_ns;
    if (loop->sites[call->site].source == SOURCE_ACCEPT) /* it may span many polls */
        after_ns = MAX(after_ns, loop->last_idle_ns);
    else
        after_ns = MAX(MAX(after_ns, call->previous_ns),
                       call->phase == PHASE_POLL ? loop->io_ready_after_ns : 0);
    call->wait_kind = after_ns ? WAIT_UPPER_BOUND : WAIT_UNKNOWN;
    call->enqueued_ns = after_ns ? after_ns : call->started_ns;
}

static void find_ready_time(struct loop_state *loop, const struct event *event,
                            const struct slot *slot)
{
    struct call *call = &loop->running;
    uint64_t arrival_ns = pop_arrival(loop, event);
    if (arrival_ns) {
        call->wait_kind = WAIT_EXACT;
        call->enqueued_ns = MAX(arrival_ns, slot->scheduled_ns);
    } else if (!slot->ready_ns) {
        bound_wait(loop, slot, call);
    } else if (slot->work_site && call->work_began_ns) {
        call->work_began_ns = CLAMP(call->work_began_ns, slot->scheduled_ns, call->enqueued_ns);
        loop_state_emit_entry(loop, TIMELINE_JOB)->job =
            (struct job){slot->scheduled_ns, call->work_began_ns, call->enqueued_ns,
                         slot->work_site - 1, event->site};
    }
}

void loop_state_start_io_call(struct loop_state *loop, const struct event *event,
                              const struct slot *slot)
{
    /* Unrelated calls that were never scheduled share a slot. */
    if (!slot->scheduled_ns && loop->next_fd == NO_DESCRIPTOR)
        loop->running.previous_ns = 0;
    find_ready_time(loop, event, slot);
    loop->last_dispatch = loop->running;
}

/* It was ready no earlier than the first callback of its dispatch. */
void loop_state_continue_dispatch(struct loop_state *loop)
{
    const struct call *first = &loop->last_dispatch;
    struct call *call = &loop->running;
    call->previous_ns = 0;
    if (!first->number || first->wait_kind == WAIT_UNKNOWN)
        return;
    call->parent = first->parent;
    call->parent_site = first->parent_site;
    call->scheduled_ns = first->scheduled_ns;
    call->enqueued_ns = first->enqueued_ns;
    call->wait_kind = WAIT_UPPER_BOUND;
}

static void adopt_schedule(struct call *call, const struct slot *slot)
{
    if (call->parent != slot->parent) /* the job was not the first one of the operation */
        call->work_began_ns = 0;
    call->parent = slot->parent;
    call->parent_site = slot->parent_site;
    call->scheduled_ns = MIN(slot->scheduled_ns, call->started_ns);
    call->previous_ns = 0;
    if (call->wait_kind == WAIT_UNKNOWN) {
        call->wait_kind = WAIT_UPPER_BOUND;
        call->enqueued_ns = 0;
    }
    call->enqueued_ns = MAX(call->enqueued_ns, call->scheduled_ns);
}

static void adopt_ready_time(struct call *call, const struct slot *slot)
{
    call->wait_kind = WAIT_EXACT;
    call->enqueued_ns = CLAMP(slot->ready_ns, call->scheduled_ns, call->started_ns);
    if (slot->detail)
        call->work_began_ns = CLAMP(slot->detail, call->scheduled_ns, call->enqueued_ns);
}

void loop_state_identify_call(struct loop_state *loop, const struct event *event)
{
    struct slot *slot = loop_state_get_slot(loop, event->slot);
    struct call *call = &loop->running;
    slot->epoch = 0;
    if (!call->number)
        return;
    call->site = event->site;
    if (call->number == loop->last_timer.number)
        loop->last_timer.site = event->site;
    if (slot->scheduled_ns)
        adopt_schedule(call, slot);
    if (slot->ready_ns)
        adopt_ready_time(call, slot);
    if (event->slot >= FIRST_SYNTHETIC_SLOT)
        loop->last_dispatch = *call;
}
