/* Immediates: callbacks for the check phase. */
#include "internal.h"

/* An active idle handle keeps the loop alive and keeps poll from sleeping. */
static void on_idle(uv_idle_t *handle)
{
}

void ls__immediate_set_referenced(ls_loop *loop, struct task *task, bool referenced)
{
    if (task->is_referenced == referenced)
        return;
    task->is_referenced = referenced;
    if (referenced && loop->referenced_immediate_count++ == 0)
        uv_idle_start(&loop->immediate_idle, on_idle);
    if (!referenced && --loop->referenced_immediate_count == 0)
        uv_idle_stop(&loop->immediate_idle);
}

void ls__immediate_clear(ls_loop *loop, struct task *task)
{
    list_remove(&task->link);
    ls__immediate_set_referenced(loop, task, false);
    tasks_release_public(&loop->tasks, task);
}

void ls__immediates_init(ls_loop *loop)
{
    list_init(&loop->immediates);
    uv_idle_init(&loop->uv, &loop->immediate_idle);
}

void ls__immediates_run(ls_loop *loop)
{
    struct link due; /* immediates queued after this line run in the next iteration */
    list_move(&due, &loop->immediates);
    for (bool is_consecutive = false; !list_is_empty(&due); is_consecutive = true) {
        struct task *task = get_task_from_link(due.next);
        bool should_run = loop_begin_call_in_pass(loop, task, PHASE_CHECK, 0, is_consecutive);
        ls__immediate_clear(loop, task);
        if (should_run) {
            task_invoke(task, loop);
            ls__end_call(loop);
        }
    }
}

ls_id(ls_set_immediate)(ls_loop *loop, ls_callback callback, void *arg)
{
    if (!callback)
        return fail_with_errno(UV_EINVAL);
    struct task *task = loop_schedule_task(loop, QUEUE_IMMEDIATE, REQUEST(callback, arg));
    if (!task)
        return fail_with_errno(UV_ENOMEM);
    list_append(&loop->immediates, &task->link);
    ls__immediate_set_referenced(loop, task, true);
    return task_publish(task);
}
