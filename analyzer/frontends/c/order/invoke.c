/* Interprets calls. */
#include "library.h"

enum {
    MAX_CALL_DEPTH = 1000,
};

static void pass_arguments(struct interpreter *interpreter, const struct invocation *call,
                           bool has_unknown_arguments)
{
    bool had_weak_updates = interpreter->memory.uses_weak_updates;
    interpreter->memory.uses_weak_updates = false;
    for (int i = 0; i < call->function->parameter_count; i++) {
        const struct node *parameter =
            ((struct variable *)call->function->locals->pdata[i])->declaration;
        struct value value =
            i < call->argument_count ? call->arguments[i] : value_make_unknown(parameter);
        if (has_unknown_arguments)
            value = memory_join_values(&interpreter->memory, value, value_make_unknown(parameter));
        interpreter->frame->locals[i] = memory_allocate(
            &interpreter->memory, parameter, parameter->type.size, value_from_integer(0));
        assign_value(interpreter, interpreter->frame->locals[i], parameter->type, value);
    }
    /* va_arg() may return an unknown value, so variadic pointers escape. */
    for (int i = call->function->parameter_count; i < call->argument_count; i++)
        memory_join_values(&interpreter->memory, call->arguments[i], value_make_unknown(nullptr));
    interpreter->memory.uses_weak_updates = had_weak_updates;
}

static struct value run_body(struct interpreter *interpreter, const struct invocation *call,
                             bool has_unknown_arguments)
{
    g_autofree struct value *locals = g_new0(struct value, call->function->locals->len);
    struct call_frame frame = {call->function, locals, value_make_unknown(call->node),
                               .invocation = has_unknown_arguments ? nullptr : call};
    struct call_frame *caller = interpreter->frame;
    bool had_weak_updates = interpreter->memory.uses_weak_updates;
    interpreter->frame = &frame;
    interpreter->depth++;
    pass_arguments(interpreter, call, has_unknown_arguments);
    while (execute_statement(interpreter, call->function->body) == FLOW_GOTO)
        continue;
    interpreter->depth--;
    interpreter->frame = caller;
    interpreter->memory.uses_weak_updates = had_weak_updates;
    return frame.result;
}

/* Approximates all deeper calls: runs the body on unknown arguments until a fixpoint. */
static struct value approximate_recursion(struct interpreter *interpreter,
                                          const struct invocation *call,
                                          struct recursion *recursion)
{
    struct memory *memory = &interpreter->memory;
    if (recursion->approximated_depth)
        return value_make_unknown(call->node);
    const struct node *outer = interpreter->approximated_node;
    bool had_weak_updates = memory->uses_weak_updates;
    interpreter->approximated_node = outer ? outer : call->node;
    memory->uses_weak_updates = true;
    recursion->approximated_depth++;
    for (struct fixpoint fixpoint = memory_begin_fixpoint(memory);
         memory_needs_iteration(memory, &fixpoint) && !interpreter->simulation->has_ended;)
        run_body(interpreter, call, true);
    recursion->approximated_depth--;
    memory->uses_weak_updates = had_weak_updates;
    interpreter->approximated_node = outer;
    simulation_inject_delay(interpreter->simulation, CHOICE_POINT_UNKNOWN_DURATION,
                            &call->node->site);
    return value_make_unknown(call->node);
}

static bool exceeds_recursion_limit(struct interpreter *interpreter, const struct node *body,
                                    const struct recursion *recursion)
{
    return interpreter->memory.uses_weak_updates || interpreter->depth > MAX_CALL_DEPTH ||
           interpreter_exceeds_step_limit(interpreter, body, recursion->first_step);
}

struct value invoke_function(struct interpreter *interpreter, const struct invocation *call)
{
    if (interpreter->simulation->has_ended)
        return value_make_unknown(nullptr);
    if (!call->function || !call->function->body)
        return library_call_function(interpreter, call);
    struct recursion *recursion = &interpreter->recursions[call->function->index];
    if (recursion->depth && exceeds_recursion_limit(interpreter, call->function->body, recursion))
        return approximate_recursion(interpreter, call, recursion);
    if (!recursion->depth++)
        recursion->first_step = interpreter->simulation->run->step_count;
    struct value result = run_body(interpreter, call, false);
    recursion->depth--;
    return result;
}
