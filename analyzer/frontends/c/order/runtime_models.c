/* Models of the libloopscope API, which forward to the loop model. */
#include "library.h"

#include <errno.h>

/* `index` is the position of the callback argument; its `arg` is at index + 1. */
static struct c_task *create_task(struct interpreter *interpreter, const struct invocation *call,
                                  enum queue queue, int index)
{
    struct value callback = invocation_get_argument(call, index);
    struct value arg = invocation_get_argument(call, index + 1);
    const struct ir_function *function = value_get_function(callback);
    const struct object *object = value_is_pointer(arg) ? arg.object : &(struct object){};
    struct c_task *task = g_new(struct c_task, 1);
    *task = (struct c_task){.node = call->node, .function = function, .arg = arg};
    task->task.call = (struct predicted_call){function ? function->name : nullptr,
                                              &call->node->site, object->text, .queue = queue};
    task->task.argument_hash =
        task_mix_hash(task_mix_hash(0, (uintptr_t)object->origin), arg.integer);
    if (!function && !value_is_zero(callback))
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNKNOWN_FUNCTION,
                                    &call->node->site, nullptr);
    loop_model_register_task(interpreter->loop, &task->task);
    g_ptr_array_add(interpreter->tasks, task);
    return task;
}

static struct value start_loop(struct interpreter *interpreter, const struct invocation *call)
{
    struct loop_model loop;
    loop_model_init(&loop, interpreter->simulation);
    interpreter->loop = &loop;
    interpreter->loop_handle =
        memory_allocate(&interpreter->memory, call->node, 1, value_make_unknown(call->node));
    interpreter->loop_handle.object->is_loop = true;
    loop_model_run(&loop, &create_task(interpreter, call, QUEUE_MAIN, 0)->task);
    interpreter->loop = nullptr;
    loop_model_destroy(&loop);
    return value_from_integer(0);
}

static struct value stop_loop(struct interpreter *interpreter, const struct invocation *call)
{
    interpreter->loop->is_stopped = true;
    return value_from_integer(0);
}

static uint64_t get_delay_ms(struct interpreter *interpreter, const struct invocation *call)
{
    struct value delay = invocation_get_argument(call, 3);
    if (delay.kind == VALUE_INTEGER)
        return (uint64_t)delay.integer;
    struct choice_point choice_point = {CHOICE_POINT_UNKNOWN_DELAY, 0, &call->node->site,
                                        ir_node_get_site(value_get_origin(delay))};
    return (simulation_choose_alternative(interpreter->simulation, choice_point) + MS - 1) / MS;
}

static struct value submit_task(struct interpreter *interpreter, const struct invocation *call,
                                bool repeats)
{
    enum queue queue = call->function->model->parameter;
    bool returns_id = !queue_drains_after_each_call(queue);
    if (value_is_zero(invocation_get_argument(call, 1)))
        return value_from_integer(returns_id ? 0 : -EINVAL);
    struct task *task = &create_task(interpreter, call, queue, 1)->task;
    task->call.delay_ms = queue == QUEUE_TIMERS ? get_delay_ms(interpreter, call) : 0;
    task->call.repeats = repeats;
    loop_model_submit(interpreter->loop, task);
    return value_from_integer(returns_id ? interpreter->tasks->len : 0);
}

static struct value schedule_callback(struct interpreter *interpreter,
                                      const struct invocation *call)
{
    return submit_task(interpreter, call, false);
}

static struct value schedule_interval(struct interpreter *interpreter,
                                      const struct invocation *call)
{
    return submit_task(interpreter, call, true);
}

static struct value queue_work(struct interpreter *interpreter, const struct invocation *call)
{
    struct value work = invocation_get_argument(call, 1);
    if (value_is_zero(work))
        return value_from_integer(-EINVAL);
    struct c_task *job = create_task(interpreter, call, QUEUE_IO, 2);
    struct busy_wait loop_busy_wait = interpreter->busy_wait;
    interpreter->busy_wait = (struct busy_wait){};
    loop_model_begin_job(interpreter->loop, &job->task, CHOICE_POINT_SLOW_JOB);
    invoke_function(interpreter,
                    &(struct invocation){call->node, value_get_function(work), &job->arg, 1});
    loop_model_end_job(interpreter->loop, &job->task);
    interpreter->busy_wait = loop_busy_wait;
    return value_from_integer(0);
}

static struct value queue_file_job(struct interpreter *interpreter, const struct invocation *call)
{
    struct task *job = &create_task(interpreter, call, QUEUE_IO, call->argument_count - 2)->task;
    loop_model_begin_job(interpreter->loop, job, CHOICE_POINT_UNKNOWN_DURATION);
    loop_model_end_job(interpreter->loop, job);
    return value_from_integer(0);
}

/* Returns the task whose id is argument 1, or NULL if that id is stale or unknown. */
static struct task *find_task_by_id(struct interpreter *interpreter, const struct invocation *call)
{
    struct value id = invocation_get_argument(call, 1);
    const GPtrArray *tasks = interpreter->tasks;
    if (id.kind != VALUE_INTEGER)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNKNOWN_ID,
                                    &call->node->site, call->function->name);
    if (id.kind != VALUE_INTEGER || id.integer < 1 || id.integer > tasks->len)
        return nullptr;
    struct c_task *task = tasks->pdata[id.integer - 1];
    return task->task.is_active ? &task->task : nullptr;
}

static struct value clear_task(struct interpreter *interpreter, const struct invocation *call)
{
    struct task *task = find_task_by_id(interpreter, call);
    if (task)
        loop_model_clear(interpreter->loop, task);
    return value_from_integer(0);
}

static struct value set_referenced(struct interpreter *interpreter, const struct invocation *call)
{
    struct task *task = find_task_by_id(interpreter, call);
    if (task)
        loop_model_set_referenced(interpreter->loop, task, call->function->model->parameter,
                                  &call->node->site);
    return value_from_integer(0);
}

/* The callbacks of sockets and watches depend on external events. */
static struct value report_external_event(struct interpreter *interpreter,
                                          const struct invocation *call)
{
    for (int i = 0; i < call->argument_count; i++)
        if (call->arguments[i].kind == VALUE_FUNCTION)
            simulation_report_undecided(interpreter->simulation, UNDECIDED_EXTERNAL_EVENT,
                                        &call->node->site, call->arguments[i].function->name);
    simulation_report_undecided(interpreter->simulation, UNDECIDED_EXTERNAL_EVENT,
                                &call->node->site, nullptr);
    return value_from_integer(call->node->type.kind == TYPE_UNSIGNED ? INT64_MAX : 0);
}

static struct value get_loop_handle(struct interpreter *interpreter, const struct invocation *call)
{
    return interpreter->loop_handle;
}

static struct value return_busy(struct interpreter *interpreter, const struct invocation *call)
{
    return value_from_integer(-EBUSY);
}

const struct function_model runtime_models[] = {
    {"ls_main", start_loop, EFFECT_SCHEDULES, .starts_loop = true},
    {"ls_stop", stop_loop, EFFECT_SCHEDULES},
    {"ls_set_timeout", schedule_callback, EFFECT_SCHEDULES, QUEUE_TIMERS},
    {"ls_set_interval", schedule_interval, EFFECT_SCHEDULES, QUEUE_TIMERS},
    {"ls_set_immediate", schedule_callback, EFFECT_SCHEDULES, QUEUE_IMMEDIATE},
    {"ls_next_tick", schedule_callback, EFFECT_SCHEDULES, QUEUE_TICK},
    {"ls_queue_microtask", schedule_callback, EFFECT_SCHEDULES, QUEUE_MICROTASK},
    {"ls_queue_work", queue_work, EFFECT_SCHEDULES},
    {"ls_read_file ls_write_file ls_append_file", queue_file_job, EFFECT_SCHEDULES},
    {"ls_clear", clear_task, EFFECT_SCHEDULES},
    {"ls_ref", set_referenced, EFFECT_SCHEDULES, true},
    {"ls_unref", set_referenced, EFFECT_SCHEDULES, false},
    {"ls_watch ls_tcp_listen ls_tcp_connect ls_tcp_read ls_tcp_drain ls_tcp_close",
     report_external_event, EFFECT_SCHEDULES},
    {"ls_uv_loop", get_loop_handle, EFFECT_SCHEDULES},
    {"ls_call", return_busy, EFFECT_SCHEDULES}, /* interpreted code is always in a callback */
    {nullptr},
};
