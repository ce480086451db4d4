#include "dispatch.h"

static void activate_dispatch(struct thread *thread, const struct slot *content,
                              uint64_t wakeup_key, uint64_t wakeup_after_ns)
{
    thread->dispatch = (struct dispatch){true, true, content->queue, content->source};
    if (!wakeup_key || !probes_enabled() || thread->emitter.transport.is_enabled)
        return;
    struct emitter_call call = slot_describe_call(NO_SLOT, content);
    ls__emitter_reserve_interpreted_site(&thread->emitter);
    ls__emit_wakeup(&thread->emitter, &call, wakeup_key, wakeup_after_ns);
}

void dispatch_start_slot(struct thread *thread, uint32_t slot, uint64_t wakeup_key)
{
    struct slot content = thread->slots[slot];
    poll_recorder_flush_wake(&thread->poll_recorder);
    thread_start_slot(thread, slot);
    activate_dispatch(thread, &content, wakeup_key, 0);
}

/* The previous iteration has delivered whatever was ready before it polled. */
void dispatch_start(struct thread *thread, const struct slot *content, uint64_t wakeup_key)
{
    poll_recorder_flush_wake(&thread->poll_recorder);
    thread_start_call(thread, NO_SLOT, content);
    activate_dispatch(thread, content, wakeup_key, thread->previous_poll_ns);
}

void dispatch_end(struct thread *thread)
{
    thread_end_call(thread);
    thread->dispatch = (struct dispatch){};
}

/* The preload knows when any other recorded call is running. */
bool dispatch_is_top_level(const struct thread *thread, bool is_in_tick)
{
    return is_in_tick || (!(thread->is_in_call && thread->running_queue == QUEUE_MAIN) &&
                          !v8_is_running_microtasks(v8_get_current_isolate()));
}

static void identify_call(struct thread *thread, uint32_t slot, const struct slot *content)
{
    struct emitter_call call = slot_describe_call(slot, content);
    ls__emitter_reserve_interpreted_site(&thread->emitter);
    ls__emit_identify(&thread->emitter, &call);
    thread->dispatch.is_unnamed = false;
    thread->poll_recorder.running_function = content->function;
}

static void continue_dispatch(struct thread *thread, uint32_t slot, const struct slot *content)
{
    struct emitter_call call = slot_describe_call(NO_SLOT, content);
    ls__emitter_reserve_interpreted_site(&thread->emitter);
    ls__emit_next(&thread->emitter, &call, thread->phase);
    thread_mark_running(thread, content);
    if (slot != NO_SLOT)
        identify_call(thread, slot, content);
}

/* Outside the poll phase, only its slot shows that a function is called for I/O. */
static bool record_entry(struct thread *thread, const struct interpreted_function *function,
                         uint32_t slot, bool is_in_tick)
{
    const struct dispatch *dispatch = &thread->dispatch;
    struct slot content = {function, .queue = dispatch->queue, .source = dispatch->source};
    if (dispatch->is_unnamed)
        identify_call(thread, slot, &content);
    else if (is_in_tick)
        thread_start_call(thread, slot, &(struct slot){function, .queue = QUEUE_TICK});
    else if (dispatch->is_active)
        continue_dispatch(thread, slot, &content);
    else if (slot != NO_SLOT || thread->phase == PHASE_POLL)
        thread_start_call(thread, slot, &(struct slot){function, .queue = QUEUE_IO});
    else
        return false;
    return true;
}

bool dispatch_enter_function(struct thread *thread, const struct interpreted_function *function,
                             uint32_t slot, bool is_in_tick)
{
    bool is_recorded = probes_enabled() && record_entry(thread, function, slot, is_in_tick);
    if (slot != NO_SLOT)
        thread_release_slot(thread, slot);
    return is_recorded;
}
