#include "tasks.h"

enum {
    STEPS_PER_TASK = 10,
};

/*
 * Equal tasks differ by occurrence count, so identities match across runs with different prefixes.
 */
void task_assign_identity(struct loop_model *loop, struct task *task)
{
    uint64_t key =
        task_mix_hash(task_mix_hash(0, (uintptr_t)task->call.site), (uintptr_t)task->call.name);
    key = task_mix_hash(key, task->argument_hash);
    size_t occurrence_count = (size_t)g_hash_table_lookup(loop->occurrences, (void *)key);
    g_hash_table_insert(loop->occurrences, (void *)key, (void *)(occurrence_count + 1));
    task->call.identity = task_mix_hash(key, occurrence_count);
}

void loop_model_register_task(struct loop_model *loop, struct task *task)
{
    struct predicted_call *call = &task->call;
    call->label_hash = task_mix_hash(task_mix_hash(0, (uintptr_t)call->name),
                                     call->text ? g_str_hash(call->text) : 0);
    task_assign_identity(loop, task);
    loop->simulation->run->step_count += STEPS_PER_TASK;
}

void task_set_referenced(struct loop_model *loop, struct task *task, bool is_referenced)
{
    loop->referenced_counts[task->call.queue] += is_referenced - task->is_referenced;
    task->is_referenced = is_referenced;
}

void task_deactivate(struct loop_model *loop, struct task *task)
{
    task_set_referenced(loop, task, false);
    task->is_active = false;
}

void task_dequeue(struct task *task)
{
    list_remove(&task->link);
    list_init(&task->link);
}

void task_set_ready_time(struct loop_model *loop, struct task *task, uint64_t ready_ns)
{
    task->ready_ns = ready_ns;
    g_array_append_val(loop->simulation->run->ready_times_ns, ready_ns);
}

static bool has_earlier_deadline(const struct loop_model *loop, const struct task *timer)
{
    const struct timer_lists *lists = &loop->timer_lists;
    for (uint32_t i = 0; i < lists->count; i++) {
        const struct link *timers = &lists->heap[i]->timers;
        if (!list_is_empty(timers) && task_from_link(timers->next)->ready_ns < timer->ready_ns)
            return true;
    }
    return false;
}

static enum dispatch_reason compute_dispatch_reason(struct loop_model *loop,
                                                    const struct task *task)
{
    enum queue queue = task->call.queue;
    /* has_earlier_deadline() scans every timer list, so the first timer of a pass skips it. */
    bool follows_timer = queue == QUEUE_TIMERS && loop->history.last_root.queue == QUEUE_TIMERS;
    struct dispatch dispatch = {queue, queue == QUEUE_IO ? SOURCE_JOB : SOURCE_OTHER, loop->phase,
                                .has_waiting_tick = !list_is_empty(&loop->queues[QUEUE_TICK]),
                                .has_earlier_timer =
                                    follows_timer && has_earlier_deadline(loop, task)};
    return order_record_dispatch(&loop->history, dispatch);
}

void task_dispatch(struct loop_model *loop, struct task *task)
{
    struct simulation *simulation = loop->simulation;
    task->thread.is_joined = true;
    if (!task->call.name)
        return;
    if (simulation->run->calls->len > simulation->scenario.max_calls) {
        simulation_abort_run(simulation, UNDECIDED_TOO_MANY_CALLS, nullptr);
        return;
    }
    task->call.reason = compute_dispatch_reason(loop, task);
    task->call.started_ns = *loop_model_get_clock(loop);
    g_array_append_val(simulation->run->calls, task->call);
    simulation->frontend->invoke_task(simulation->execution, task);
}

static void dispatch_first_task(struct loop_model *loop, struct link *queue)
{
    struct task *task = task_from_link(queue->next);
    task_dequeue(task);
    task_deactivate(loop, task);
    task_dispatch(loop, task);
}

void tasks_drain_ticks(struct loop_model *loop)
{
    struct link *ticks = &loop->queues[QUEUE_TICK], *microtasks = &loop->queues[QUEUE_MICROTASK];
    while (loop_model_is_running(loop) && !(list_is_empty(ticks) && list_is_empty(microtasks))) {
        while (loop_model_is_running(loop) && !list_is_empty(ticks))
            dispatch_first_task(loop, ticks);
        while (loop_model_is_running(loop) && !list_is_empty(microtasks))
            dispatch_first_task(loop, microtasks);
    }
}

void tasks_run_batch(struct loop_model *loop, enum queue queue, uint64_t ready_by_ns)
{
    struct link *pending_tasks = &loop->queues[queue];
    while (!list_is_empty(pending_tasks) &&
           task_from_link(pending_tasks->next)->ready_ns <= ready_by_ns) {
        struct task *task = task_from_link(pending_tasks->next);
        task_dequeue(task);
        list_append(&loop->batch, &task->link);
    }
    while (loop_model_is_running(loop) && !list_is_empty(&loop->batch)) {
        dispatch_first_task(loop, &loop->batch);
        tasks_drain_ticks(loop);
    }
}
