/*
 * The lifecycle of a loop. libuv drives the phases, in this cycle:
 *
 *   timers (timer.c), pending, before_poll, poll, after_poll and check (immediate.c), close
 *
 * Its versions differ only in where they enter the cycle, and all of them run timers first.
 */
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>

static thread_local ls_loop *current_loop;

static void on_before_poll(uv_prepare_t *handle)
{
    ls_loop *loop = get_loop_from_uv(handle->loop);
    ls__run_pending_ticks(loop);
    /* libuv would otherwise sleep for a time measured from before the callbacks that just ran. */
    if (loop->timer_lists.count && !loop->referenced_immediate_count)
        uv_update_time(&loop->uv);
    loop->phase = PHASE_POLL;
    if (!probes_enabled())
        return;
    if (loop->is_shared) /* untraced callbacks may have run since the last record */
        ls__emit_wake(&loop->emitter, uv_hrtime());
    loop->may_have_woken = loop->is_shared;
    ls__emit_sleep(&loop->emitter);
}

static void on_after_poll(uv_check_t *handle)
{
    ls_loop *loop = get_loop_from_uv(handle->loop);
    if (probes_enabled() && loop->may_have_woken)
        ls__record_wake(loop);
    ls__run_pending_ticks(loop);
    loop->phase = PHASE_CHECK;
    ls__immediates_run(loop);
}

/*
 * The child must not share the parent's epoll instance, or each would consume the other's events.
 * Nor can it wait for the parent's jobs: the threads that run them were not copied.
 */
static void on_fork_in_child(void)
{
    ls_loop *loop = current_loop;
    if (!loop)
        return;
    loop->is_forked = true;
    ls__emitter_reset_after_fork(&loop->emitter);
    loop->fork_error = uv_loop_fork(&loop->uv);
    loop->emitter.settings.registration.poll_fd = uv_backend_fd(&loop->uv);
    if (!loop->fork_error && loop->unfinished_job_count)
        loop->fork_error = UV_ECANCELED;
    if (loop->fork_error)
        ls_stop(loop);
}

static void register_fork_handler(void)
{
    pthread_atfork(nullptr, nullptr, on_fork_in_child);
}

static void init_loop(ls_loop *loop)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once,
                 register_fork_handler); /* after libuv's own handler, which must run first */

    loop->ticks.tail = &loop->ticks.head;
    loop->microtasks.tail = &loop->microtasks.head;
    list_init(&loop->resources);
    ls__timers_init(loop);
    ls__immediates_init(loop);
    uv_prepare_init(&loop->uv, &loop->before_poll);
    uv_prepare_start(&loop->before_poll, on_before_poll);
    uv_unref((uv_handle_t *)&loop->before_poll);
    uv_check_init(&loop->uv, &loop->after_poll);
    uv_check_start(&loop->after_poll, on_after_poll);
    uv_unref((uv_handle_t *)&loop->after_poll);
    loop->emitter.settings.agent_id = AGENT_LIBLOOPSCOPE;
    loop->emitter.settings.counts_polls = true;
    loop->emitter.settings.registration.poll_fd = uv_backend_fd(&loop->uv);
    ls__emitter_open(&loop->emitter);
}

static int run_loop(ls_loop *loop, struct request script)
{
    struct task *task = loop_schedule_task(loop, QUEUE_MAIN, script);
    if (!task)
        return UV_ENOMEM;
    loop_begin_call(loop, task, PHASE_MAIN, 0);
    task_invoke(task, loop);
    ls__end_call(loop);
    while (!loop->is_stopped && uv_loop_alive(&loop->uv)) {
        if (uv_run(&loop->uv, UV_RUN_DEFAULT) != 0)
            break; /* stopped, here or through uv_stop() */
        ls__run_pending_ticks(loop);
    }
    return loop->fork_error;
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    if (!uv_is_closing(handle))
        uv_close(handle, nullptr);
}

static void close_handles(ls_loop *loop)
{
    for (struct link *link = loop->resources.next; link != &loop->resources; link = link->next) {
        struct resource *resource = CONTAINER_OF(link, struct resource, link);
        resource->close(resource);
    }
    uv_walk(&loop->uv, close_handle, nullptr);
}

/*
 * Also waits for the pool jobs, which hold pointers to the loop. The program's own libuv callbacks
 * still run meanwhile and may open more handles, so each iteration closes all handles again.
 */
static void close_libuv(ls_loop *loop)
{
    do {
        close_handles(loop);
        if (loop->unfinished_job_count && probes_enabled())
            ls__emit_sleep(&loop->emitter); /* this wait is not a stall */
        uv_run(&loop->uv, UV_RUN_ONCE);
    } while (uv_loop_close(&loop->uv) == UV_EBUSY);
}

static void destroy_loop(ls_loop *loop)
{
    loop->is_stopped = true;
    if (loop->fork_error) /* another iteration could hang, so leak the handles' memory */
        close_handles(loop);
    else
        close_libuv(loop);
    ls__emitter_close(&loop->emitter); /* last, because the close callbacks may fire probes */
    ls__timer_lists_free(&loop->timer_lists);
    ls__tasks_free(&loop->tasks);
    free(loop->read_buffer);
}

int(ls_main)(ls_callback script, void *arg)
{
    ls_loop *outer = current_loop;
    if (!script)
        return UV_EINVAL;
    if (outer && !outer->is_forked)
        return UV_EBUSY;
    ls_loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return UV_ENOMEM;
    int status = uv_loop_init(&loop->uv);
    if (status == 0) {
        current_loop = loop;
        loop->emitter.settings.registration.stack_top = (uintptr_t)__builtin_frame_address(0);
        init_loop(loop);
        status = run_loop(loop, REQUEST(script, arg));
        destroy_loop(loop);
        current_loop = outer;
    }
    free(loop);
    return status;
}

void ls_stop(ls_loop *loop)
{
    loop->is_stopped = true;
    uv_stop(&loop->uv);
}

struct uv_loop_s *ls_uv_loop(ls_loop *loop)
{
    loop->is_shared = true;
    return &loop->uv;
}
