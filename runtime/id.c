/* The operations on an id, dispatched by the queue of its task. */
#include "internal.h"

static const struct {
    void (*clear)(ls_loop *loop, struct task *task);
    void (*set_referenced)(ls_loop *loop, struct task *task, bool referenced);
} queue_ops[QUEUE_COUNT] = {
    [QUEUE_TIMERS] = {ls__timer_clear, ls__timer_set_referenced},
    [QUEUE_IMMEDIATE] = {ls__immediate_clear, ls__immediate_set_referenced},
    [QUEUE_IO] = {ls__watch_clear, ls__watch_set_referenced},
};

static void set_referenced(ls_loop *loop, ls_id id, bool referenced)
{
    struct task *task = ls__tasks_find(&loop->tasks, id);
    if (task)
        queue_ops[task->call.queue].set_referenced(loop, task, referenced);
}

void ls_clear(ls_loop *loop, ls_id id)
{
    struct task *task = ls__tasks_find(&loop->tasks, id);
    if (!task)
        return;
    if (task->call.queue == QUEUE_IO)
        loop_trace_hangup(loop, task);
    loop_trace_cancel(loop, task);
    queue_ops[task->call.queue].clear(loop, task);
}

void ls_ref(ls_loop *loop, ls_id id)
{
    set_referenced(loop, id, true);
}

void ls_unref(ls_loop *loop, ls_id id)
{
    set_referenced(loop, id, false);
}
