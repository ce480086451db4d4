/* Selects the model of a function, and models the functions that have none of their own. */
#include "library.h"

static struct reachability escape_arguments(struct interpreter *interpreter,
                                            const struct invocation *call)
{
    struct reachability reachability = {};
    for (int i = 0; i < call->argument_count; i++) {
        bool is_read_only = call->node->kind == NODE_CALL && i + 1 < call->node->child_count &&
                            call->node->children[i + 1]->type.is_read_only;
        memory_escape_value(&interpreter->memory, call->arguments[i], is_read_only, call->node,
                            &reachability);
    }
    return reachability;
}

struct value library_clobber_arguments(struct interpreter *interpreter,
                                       const struct invocation *call)
{
    escape_arguments(interpreter, call);
    return value_make_unknown(call->node);
}

static struct value finish_external_call(struct interpreter *interpreter,
                                         const struct invocation *call,
                                         struct reachability reachability)
{
    if (reachability.has_loop)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNKNOWN_CODE,
                                    &call->node->site, call->function->name);
    else if (reachability.function)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_FOREIGN_CALLBACK,
                                    &call->node->site, reachability.function->name);
    simulation_inject_delay(interpreter->simulation, CHOICE_POINT_UNKNOWN_DURATION,
                            &call->node->site);
    return value_make_unknown(call->node);
}

struct value library_call_system_function(struct interpreter *interpreter,
                                          const struct invocation *call)
{
    return finish_external_call(interpreter, call, escape_arguments(interpreter, call));
}

/* Other translation units can also access exported variables, and statics through entry points. */
static struct value call_external_function(struct interpreter *interpreter,
                                           const struct invocation *call)
{
    struct reachability reachability = escape_arguments(interpreter, call);
    const GPtrArray *statics = interpreter->program->statics;
    for (guint i = 0; i < statics->len; i++) {
        const struct variable *variable = statics->pdata[i];
        if (variable->is_exported || interpreter->program->has_other_entry_points)
            memory_escape_value(&interpreter->memory, interpreter->statics[i],
                                variable->is_constexpr, call->node, &reachability);
    }
    reachability.has_loop |= interpreter->has_loop_escaped;
    interpreter->has_loop_escaped = reachability.has_loop;
    return finish_external_call(interpreter, call, reachability);
}

static bool matches_name(const struct function_model *model, const char *name)
{
    g_auto(GStrv) patterns = g_strsplit(model->names, " ", -1);
    for (char **pattern = patterns; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return true;
    return false;
}

const struct function_model *library_find_model(const struct ir_function *function)
{
    static const struct function_model system_model = {.run = library_call_system_function};
    static const struct function_model external_model = {.run = call_external_function};
    const struct function_model *const tables[] = {runtime_models, clock_models, builtin_models,
                                                   libc_models};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct function_model *model = tables[i]; model->names; model++)
            if (matches_name(model, function->name))
                return model;
    return function->is_system ? &system_model : &external_model;
}

struct value library_call_function(struct interpreter *interpreter, const struct invocation *call)
{
    if (!call->function) {
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNKNOWN_FUNCTION,
                                    &call->node->site, nullptr);
        return library_clobber_arguments(interpreter, call);
    }
    const struct function_model *model = call->function->model;
    if (!(model->effects & EFFECT_SCHEDULES))
        return model->run(interpreter, call);
    if (interpreter->memory.uses_weak_updates)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_LONG_LOOP,
                                    &(interpreter->approximated_node ?: call->node)->site, nullptr);
    else if (interpreter->simulation->thread->is_job || !interpreter->loop != model->starts_loop)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNSUPPORTED,
                                    &call->node->site, nullptr);
    else
        return model->run(interpreter, call);
    return value_make_unknown(call->node);
}
