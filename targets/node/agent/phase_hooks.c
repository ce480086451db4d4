#include "phase_hooks.h"

#include "handle_hooks.h"

#include <stdlib.h>

static void on_before_poll(uv_prepare_t *handle)
{
    struct thread *thread = handle->data;
    poll_recorder_flush_wake(&thread->poll_recorder);
    handle_hooks_add_watchers(thread);
    thread->phase = PHASE_POLL;
    thread->is_in_call = false;
    thread->dispatch = (struct dispatch){};
    thread->previous_poll_ns = thread->poll_ns;
    thread->poll_ns = uv_hrtime();
    poll_recorder_record_sleep(&thread->poll_recorder);
}

/* libuv runs the newest check handle first, so this precedes Node's immediates. */
static void on_after_poll(uv_check_t *handle)
{
    struct thread *thread = handle->data;
    thread->phase = PHASE_CHECK;
    if (!thread->loop->closing_handles)
        return;
    poll_recorder_flush_wake(&thread->poll_recorder);
    handle_hooks_add_closes(thread);
}

bool phase_hooks_install(struct thread *thread)
{
    uv_prepare_t *prepare = malloc(sizeof *prepare);
    uv_check_t *check = malloc(sizeof *check);
    if (!prepare || !check) {
        free(prepare);
        free(check);
        return false;
    }
    uv_prepare_init(thread->loop, prepare);
    uv_check_init(thread->loop, check);
    prepare->data = check->data = thread;
    uv_prepare_start(prepare, on_before_poll);
    uv_check_start(check, on_after_poll);
    uv_unref(thread->before_poll = (uv_handle_t *)prepare);
    uv_unref(thread->after_poll = (uv_handle_t *)check);
    return true;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void phase_hooks_remove(struct thread *thread)
{
    if (!thread->before_poll)
        return;
    uv_close(thread->before_poll, free_handle);
    uv_close(thread->after_poll, free_handle);
}
