#include "frontend.h"

#include "interpreter.h"

enum {
    MIN_CALLBACK_ARGUMENTS = 2, /* the loop and `arg` */
};

static void *start_execution(const void *data, struct simulation *simulation)
{
    const struct ir_program *program = data;
    struct interpreter *interpreter = g_new0(struct interpreter, 1);
    interpreter->program = program;
    interpreter->simulation = simulation;
    interpreter->statics = g_new0(struct value, program->statics->len);
    interpreter->recursions = g_new0(struct recursion, program->functions->len);
    interpreter->tasks = g_ptr_array_new_with_free_func(g_free);
    memory_init(&interpreter->memory, simulation);
    return interpreter;
}

static void invoke_main(struct interpreter *interpreter)
{
    const struct ir_function *function = interpreter->program->main;
    struct call_frame initializer_frame = {};
    interpreter->frame = &initializer_frame;
    initialize_statics(interpreter);
    invoke_function(interpreter, &(struct invocation){function->body, function});
    interpreter->frame = nullptr;
}

static void invoke_callback(struct interpreter *interpreter, const struct c_task *task)
{
    struct value unknown = value_make_unknown(task->node);
    struct value arguments[] = {interpreter->loop_handle, unknown, unknown, unknown, unknown};
    int count = CLAMP(task->function->parameter_count, MIN_CALLBACK_ARGUMENTS,
                      (int)G_N_ELEMENTS(arguments));
    arguments[count - 1] = task->arg; /* the last parameter of every callback type */
    interpreter->busy_wait.clock_read_count = 0;
    invoke_function(interpreter,
                    &(struct invocation){task->node, task->function, arguments, count});
    interpreter_report_data_race(interpreter);
}

static void invoke_task(void *interpreter, struct task *task)
{
    if (task)
        invoke_callback(interpreter, CONTAINER_OF(task, struct c_task, task));
    else
        invoke_main(interpreter);
}

static void finish_execution(void *execution)
{
    struct interpreter *interpreter = execution;
    interpreter->simulation->run->step_count += interpreter->memory.objects->len;
    memory_clear(&interpreter->memory);
    g_ptr_array_unref(interpreter->tasks);
    g_free(interpreter->recursions);
    g_free(interpreter->statics);
    g_free(interpreter);
}

const struct order_frontend_ops c_order_frontend = {start_execution, invoke_task, finish_execution};
