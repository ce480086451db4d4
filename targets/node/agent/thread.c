#include "thread.h"

#include "handle_hooks.h"
#include "phase_hooks.h"
#include "pool_hook.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    INITIAL_CAPACITY = 256,
    MAX_SLOTS = WORD_SLOT_LIMIT / 2,       /* the rest are for the tracer's synthetic calls */
    SINGLE_TIMERS_PASS_VERSION = 0x013000, /* libuv 1.48 */
    NS_PER_MS = 1000000,
};

void thread_release_slot(struct thread *thread, uint32_t slot)
{
    thread->slots[slot] = (struct slot){.next_free = thread->first_free};
    thread->first_free = slot;
}

static bool grow_slots(struct thread *thread)
{
    uint32_t capacity = thread->capacity ? 2 * thread->capacity : INITIAL_CAPACITY;
    struct slot *slots =
        capacity <= MAX_SLOTS ? realloc(thread->slots, capacity * sizeof *slots) : nullptr;
    if (!slots)
        return false;
    thread->slots = slots;
    slots[NO_SLOT] = (struct slot){};
    for (uint32_t slot = capacity - 1; slot >= thread->capacity && slot != NO_SLOT; slot--)
        thread_release_slot(thread, slot);
    thread->capacity = capacity;
    return true;
}

uint32_t thread_schedule_call(struct thread *thread, struct slot content)
{
    if (thread->first_free == NO_SLOT && !grow_slots(thread))
        return NO_SLOT;
    uint32_t slot = thread->first_free;
    thread->first_free = thread->slots[slot].next_free;
    thread->slots[slot] = content;
    if (probes_enabled()) {
        struct emitter_call call = slot_describe_call(slot, &content);
        ls__emitter_reserve_interpreted_site(&thread->emitter);
        ls__emit_schedule(&thread->emitter, &call);
    }
    return slot;
}

void thread_arm_timer(struct thread *thread, uint32_t slot, uint64_t start_ms, uint32_t delay_ms)
{
    if (!probes_enabled())
        return;
    struct emitter_call call = {.id = slot, .delay_ms = delay_ms, .queue = QUEUE_TIMERS};
    ls__emit_arm(&thread->emitter, &call, (start_ms + delay_ms) * NS_PER_MS);
}

/* Any other call is in the phase of the call before it, or the one that phase_hooks.c set. */
static void update_phase(struct thread *thread, enum queue queue)
{
    if (queue == QUEUE_TIMERS)
        thread->phase = PHASE_TIMERS;
    else if (queue == QUEUE_IMMEDIATE)
        thread->phase = PHASE_CHECK;
    else if (queue == QUEUE_CLOSE)
        thread->phase = PHASE_CLOSE;
    else if (queue == QUEUE_IO && thread->phase == PHASE_MAIN) /* a worker starts inside a poll */
        thread->phase = PHASE_POLL;
}

void thread_mark_running(struct thread *thread, const struct slot *content)
{
    thread->is_in_call = true;
    thread->running_queue = content->queue;
    thread->drain_number += content->queue != QUEUE_TICK && content->queue != QUEUE_MICROTASK;
    thread->dispatch.is_unnamed = false;
    thread->poll_recorder.running_function = content->function;
}

void thread_start_call(struct thread *thread, uint32_t slot, const struct slot *content)
{
    if (!probes_enabled())
        return;
    struct emitter_call call = slot_describe_call(slot, content);
    update_phase(thread, content->queue);
    ls__emitter_reserve_interpreted_site(&thread->emitter);
    ls__emit_start(&thread->emitter, &call, thread->phase, 0);
    thread_mark_running(thread, content);
}

void thread_start_slot(struct thread *thread, uint32_t slot)
{
    const struct slot *content = &thread->slots[slot];
    thread_start_call(thread, slot, content);
    if (content->repeats)
        thread->timer_start_ms = uv_now(thread->loop);
    else
        thread_release_slot(thread, slot);
}

void thread_cancel_call(struct thread *thread, uint32_t slot)
{
    if (probes_enabled())
        ls__emit_cancel(&thread->emitter, &(struct emitter_call){.id = slot});
    thread_release_slot(thread, slot);
}

bool thread_is_in_call(const struct thread *thread)
{
    return thread->is_in_call && !thread->dispatch.is_unnamed;
}

void thread_end_call(struct thread *thread)
{
    if (thread->is_in_call && probes_enabled())
        ls__emit_end(&thread->emitter);
    thread->is_in_call = thread->dispatch.is_unnamed = false;
    thread->poll_recorder.running_function = nullptr;
}

static uint64_t find_stack_top(void)
{
    pthread_attr_t attributes;
    void *bottom = __builtin_frame_address(0);
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)bottom + size;
}

struct thread *thread_new(napi_env env, bool records_reactions)
{
    uv_loop_t *loop;
    struct thread *thread =
        napi_get_uv_event_loop(env, &loop) == napi_ok ? calloc(1, sizeof *thread) : nullptr;
    if (!thread)
        return nullptr;
    thread->loop = loop;
    thread->emitter.is_interpreted = true;
    thread->emitter.settings =
        (struct batch_settings){AGENT_NODE, .registration = {.stack_top = find_stack_top(),
                                                             .poll_fd = uv_backend_fd(loop)}};
    thread->emitter.settings.script_area_size = SCRIPT_AREA_BYTES;
    thread->functions.scripts.emitter = &thread->emitter;
    thread->emitter.settings.omits_microtasks = !records_reactions;
    thread->emitter.settings.repeats_timers = uv_version() < SINGLE_TIMERS_PASS_VERSION;
    ls__emitter_open(&thread->emitter);
    if (!thread->emitter.batch || !probes_enabled() || !phase_hooks_install(thread)) {
        thread_free(thread);
        return nullptr;
    }
    pool_hook_install(thread);
    handle_hooks_install(thread);
    if (thread->emitter.transport.is_enabled)
        poll_recorder_start(&thread->poll_recorder, loop, &thread->emitter);
    if (thread->poll_recorder.loop)
        sampler_start(&thread->sampler, env, &thread->poll_recorder, &thread->functions.scripts);
    return thread;
}

void thread_free(void *data)
{
    struct thread *thread = data;
    handle_hooks_remove(thread);
    pool_hook_remove(thread);
    phase_hooks_remove(thread);
    poll_recorder_stop(&thread->poll_recorder);
    if (!thread->emitter.transport.is_enabled) /* or its last sleep has ended the call */
        thread_end_call(thread);
    ls__emitter_close(&thread->emitter);
    sampler_stop(&thread->sampler);
    function_table_clear(&thread->functions);
    free(thread->slots);
    free(thread);
}
