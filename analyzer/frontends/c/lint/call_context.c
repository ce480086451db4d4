#include "call_context.h"

static void add_object(struct abstract_value *value, struct abstract_object *object)
{
    for (uint32_t i = 0; i < MIN(value->object_count, MAX_VALUE_OBJECTS); i++)
        if (value->objects[i] == object)
            return;
    if (value->object_count < MAX_VALUE_OBJECTS)
        value->objects[value->object_count++] = object;
    else
        value->object_count = MAX_VALUE_OBJECTS + 1;
}

static void merge_value(struct abstract_value *into, struct abstract_value from)
{
    if (into->state == VALUE_UNSET) {
        into->state = from.state;
        into->constant = from.constant;
    } else if (from.state == VALUE_VARIES ||
               (from.state == VALUE_CONSTANT && from.constant != into->constant)) {
        into->state = VALUE_VARIES;
        into->constant = 0;
    }
    into->bits |= from.bits;
    for (uint32_t i = 0; i < MIN(from.object_count, MAX_VALUE_OBJECTS); i++)
        add_object(into, from.objects[i]);
    into->object_count = MAX(into->object_count, from.object_count);
}

struct abstract_value abstract_value_from_node(const struct flow_node *node)
{
    if (!node)
        return (struct abstract_value){.state = VALUE_VARIES};
    struct abstract_value value = {node->bits, node->constant,
                                   node->is_constant ? VALUE_CONSTANT : VALUE_VARIES,
                                   MIN(points_to_get_count(node), MAX_VALUE_OBJECTS + 1)};
    for (uint32_t i = 0; i < MIN(value.object_count, MAX_VALUE_OBJECTS); i++)
        value.objects[i] = points_to_get_object(node, i);
    return value;
}

struct abstract_value call_context_evaluate_field(struct call_context *context,
                                                  const struct flow_node *base,
                                                  const struct field *field)
{
    struct abstract_value base_value = call_context_evaluate(context, base);
    struct abstract_value value = abstract_value_from_node(field->unknown_object_node);
    bool is_known = false;
    for (uint32_t i = 0;
         base_value.object_count <= MAX_VALUE_OBJECTS && i < base_value.object_count; i++) {
        GHashTable *field_nodes = base_value.objects[i]->field_nodes;
        if (base_value.objects[i] == context->program->unknown_object)
            return abstract_value_from_node(field->any_object_node);
        if (field_nodes)
            merge_value(&value, abstract_value_from_node(g_hash_table_lookup(field_nodes, field)));
        is_known |= field_nodes != nullptr;
    }
    return is_known ? value : abstract_value_from_node(field->any_object_node);
}

static struct abstract_value compute_value(struct call_context *context,
                                           const struct flow_node *node)
{
    struct abstract_value value = {};
    if (node->parameter_position)
        value = context->arguments ? context->arguments[node->parameter_position - 1]
                                   : abstract_value_from_node(node);
    if (node->field)
        value = call_context_evaluate_field(context, node->base, node->field);
    for (const GSList *link = node->assignments; link; link = link->next) {
        const struct assignment *assignment = link->data;
        if (context->is_reachable[assignment->block->index])
            merge_value(&value, call_context_evaluate(context, assignment->from));
    }
    return value;
}

struct abstract_value call_context_evaluate(struct call_context *context,
                                            const struct flow_node *node)
{
    if (!node || node->owner != context->function)
        return abstract_value_from_node(node);
    struct abstract_value *value = g_hash_table_lookup(context->values, node);
    if (!value) {
        value = g_new(struct abstract_value, 1);
        *value = abstract_value_from_node(node); /* used if `node` depends on itself */
        g_hash_table_insert(context->values, (void *)node, value);
        *value = compute_value(context, node);
    }
    return *value;
}

struct abstract_value call_context_evaluate_argument(struct call_context *context,
                                                     const struct call_site *call, int position)
{
    return call_context_evaluate(context, call_site_get_argument(call, position)->value);
}

GPtrArray *call_context_list_objects(struct call_context *context, const struct flow_node *node)
{
    struct abstract_value value = call_context_evaluate(context, node);
    bool is_exact = value.object_count <= MAX_VALUE_OBJECTS;
    GPtrArray *objects = g_ptr_array_new();
    for (guint i = 0; i < (is_exact ? value.object_count : points_to_get_count(node)); i++)
        g_ptr_array_add(objects, is_exact ? value.objects[i] : points_to_get_object(node, i));
    return objects;
}

GPtrArray *call_context_list_functions(struct call_context *context, const struct flow_node *node)
{
    g_autoptr(GPtrArray) objects = call_context_list_objects(context, node);
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < objects->len; i++)
        if (((struct abstract_object *)objects->pdata[i])->function)
            g_ptr_array_add(functions, ((struct abstract_object *)objects->pdata[i])->function);
    return functions;
}

static guint count_calls_before_fork(const struct function *function)
{
    guint count = 0;
    while (count < function->calls->len &&
           !(((struct call_site *)function->calls->pdata[count])->result->bits & BIT_FORKED))
        count++;
    return count;
}

/*
 * The event loop continues in the parent, so a block that only a forked child runs is unreachable.
 */
static bool may_enter_block(struct call_context *context, const struct basic_block *block,
                            bool has_forked)
{
    struct abstract_value value = call_context_evaluate(context, block->tested_node);
    if (has_forked && value.bits & BIT_FORKED)
        value = (struct abstract_value){.constant = NONZERO_ADDRESS, .state = VALUE_CONSTANT};
    /* The IR has no integer types, and the comparison of a negative value depends on them. */
    if (value.state != VALUE_CONSTANT || value.constant < 0 ||
        (block->constant < 0 && block->outcomes != OUTCOME_EQUAL))
        return true;
    return block->outcomes & (value.constant < block->constant   ? OUTCOME_LESS
                              : value.constant > block->constant ? OUTCOME_GREATER
                                                                 : OUTCOME_EQUAL);
}

struct call_context call_context_create(const struct program *program,
                                        const struct function *function,
                                        const struct abstract_value *arguments)
{
    struct call_context context = {program, function, arguments,
                                   g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
                                   g_new(bool, function->blocks->len)};
    /* A back edge can carry a value from a block that has not been evaluated yet. */
    for (guint i = 0; i < function->blocks->len; i++)
        context.is_reachable[i] = true;
    guint pre_fork_call_count = count_calls_before_fork(function);
    for (guint i = 0; i < function->blocks->len; i++) {
        const struct basic_block *block = function->blocks->pdata[i];
        context.is_reachable[i] =
            control_flow_has_marked_predecessor(&function->control_flow, i, context.is_reachable) &&
            may_enter_block(&context, block, block->preceding_call_count > pre_fork_call_count);
    }
    return context;
}

void call_context_clear(struct call_context *context)
{
    g_hash_table_unref(context->values);
    g_free(context->is_reachable);
}
