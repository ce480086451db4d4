/* Tasks of the loop model: identification, dequeuing and dispatch. */
#pragma once

#include "loop_model.h"

/* Sets task->call.identity from the task's site, function, argument and occurrence count. */
void task_assign_identity(struct loop_model *loop, struct task *task);
void task_set_ready_time(struct loop_model *loop, struct task *task, uint64_t ready_ns);

void task_set_referenced(struct loop_model *loop, struct task *task, bool is_referenced);

/* Removes `task` from its queue. */
void task_dequeue(struct task *task);

/* Invalidates the id of `task`, which then no longer keeps the loop alive. */
void task_deactivate(struct loop_model *loop, struct task *task);
void task_dispatch(struct loop_model *loop, struct task *task);

void tasks_drain_ticks(struct loop_model *loop);

/* Runs the tasks of `queue` that are ready by `ready_by_ns`, but none that they add. */
void tasks_run_batch(struct loop_model *loop, enum queue queue, uint64_t ready_by_ns);

static inline struct task *task_from_link(struct link *link)
{
    return CONTAINER_OF(link, struct task, link);
}

static inline uint64_t *loop_model_get_clock(const struct loop_model *loop)
{
    return &loop->simulation->main_thread.now_ns;
}

static inline bool loop_model_is_running(const struct loop_model *loop)
{
    return !loop->is_stopped && !loop->simulation->has_ended;
}
