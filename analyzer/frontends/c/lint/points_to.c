/*
 * An inclusion-based points-to analysis, in which each object crosses each edge once.
 *
 * Each struct object has its own field nodes, so two tables of one type are distinguished. If the
 * object is unknown, or a node points to more than MAX_STRUCTS_PER_NODE, the analysis is
 * field-based: one node represents the field in all objects of its type. That bounds the work, and
 * also tracks a pointer through a library or container whose code is not available.
 */
#include "points_to.h"

#include "common/base/error.h"

enum {
    MAX_STRUCTS_PER_NODE = 8,
    MAX_MEMBER_DEPTH = 3, /* casts can make a struct appear to contain itself */
    MAX_LINEAR_SEARCH_LENGTH = 16,
    MAX_FLOW_COUNT = 20'000'000, /* grows with indirect calls times their targets */
};

static void enqueue_node(struct program *program, struct flow_node *node)
{
    if (!node->is_queued)
        g_queue_push_tail(&program->worklist, node);
    node->is_queued = true;
}

static bool contains_object(struct program *program, struct flow_node *node,
                            const struct abstract_object *object)
{
    if (points_to_get_count(node) <= MAX_LINEAR_SEARCH_LENGTH)
        return node->points_to && g_ptr_array_find(node->points_to, object, nullptr);
    GHashTable *set = g_hash_table_lookup(program->points_to_indexes, node);
    if (!set)
        g_hash_table_insert(program->points_to_indexes, node,
                            set = g_hash_table_new(nullptr, nullptr));
    for (guint i = g_hash_table_size(set); i < points_to_get_count(node); i++)
        g_hash_table_add(set, points_to_get_object(node, i));
    return g_hash_table_contains(set, object);
}

void points_to_add(struct program *program, struct flow_node *node, struct abstract_object *object)
{
    if (!node || contains_object(program, node, object))
        return;
    if (object->field_nodes && object != program->unknown_object &&
        node->struct_count == MAX_STRUCTS_PER_NODE) {
        points_to_add(program, node, program->unknown_object);
        return;
    }
    node->struct_count += object->field_nodes && object != program->unknown_object;
    node->points_to = node->points_to ?: g_ptr_array_sized_new(1);
    g_ptr_array_add(node->points_to, object);
    program->flow_count++;
    enqueue_node(program, node);
}

void points_to_add_function(struct program *program, struct flow_node *node,
                            struct function *function)
{
    points_to_add(program, node, PROGRAM_NEW(program, struct abstract_object, function));
}

static void propagate_objects(struct program *program, const struct flow_node *from,
                              struct flow_node *to, guint first, guint end)
{
    for (guint i = first; i < end; i++)
        points_to_add(program, to, points_to_get_object(from, i));
    if (from->bits & ~to->bits) {
        to->bits |= from->bits;
        enqueue_node(program, to);
    }
}

void points_to_add_edge(struct program *program, struct flow_node *from, struct flow_node *to)
{
    if (!from || !to || from == to || to->is_constant)
        return;
    from->successors = g_slist_prepend(from->successors, to);
    propagate_objects(program, from, to, 0, from->propagated_count);
}

static struct flow_node *get_field_node(struct program *program, struct abstract_object *object,
                                        struct field *field)
{
    struct flow_node *field_node = g_hash_table_lookup(object->field_nodes, field);
    if (field_node)
        return field_node;
    g_hash_table_insert(object->field_nodes, field,
                        field_node = program_create_node(program, nullptr));
    if (field->is_separate_object && object->depth < MAX_MEMBER_DEPTH) {
        struct abstract_object *member = program_create_object(program);
        member->depth = object->depth + 1;
        points_to_add(program, field_node, member);
        points_to_add_edge(program, field_node, field->any_object_node);
    }
    return field_node;
}

static void apply_load(struct program *program, const struct use *use,
                       struct abstract_object *object)
{
    bool is_known = object != program->unknown_object;
    points_to_add_edge(program,
                       is_known ? get_field_node(program, object, use->field)
                                : use->field->any_object_node,
                       use->operand);
}

static void apply_store(struct program *program, const struct use *use,
                        struct abstract_object *object)
{
    bool is_known = object != program->unknown_object;
    points_to_add_edge(program, use->operand,
                       is_known ? get_field_node(program, object, use->field)
                                : use->field->unknown_object_node);
}

/* A library may pass any other argument of `call` to any parameter of the callback `function`. */
static void apply_library_callback(struct program *program, const struct call_site *call,
                                   const struct function *function)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const struct argument *argument = &call->arguments[i];
        if (argument->is_function || !argument->value ||
            (argument->value->is_constant && !argument->value->points_to))
            continue;
        for (guint j = 0; j < function->parameters->len; j++)
            points_to_add_edge(program, argument->value, function->parameters->pdata[j]);
    }
}

static void apply_call(struct program *program, struct call_site *call,
                       const struct function *function)
{
    for (guint i = 0; i < MIN(call->argument_count, function->parameters->len); i++) {
        struct flow_node *parameter = function->parameters->pdata[i];
        points_to_add_edge(program, call->arguments[i].value, parameter);
        points_to_add_edge(program, parameter->written, call->arguments[i].written);
    }
    points_to_add_edge(program, function->result, call->result);
}

static void add_handle_data_use(struct program *program, const struct call_site *call,
                                enum use_kind kind, struct flow_node *data)
{
    points_to_add_use(program, call_site_get_argument(call, 1)->value,
                      (struct use){kind, program_get_field(program, UV_DATA_FIELD), data});
}

static void apply_api_effect(struct program *program, struct call_site *call, const struct api *api)
{
    const struct argument *operand = call_site_get_argument(call, api->operand_position);
    if (api->effect == EFFECT_ALLOCATES)
        points_to_add(program, call->result, program_create_object(program));
    else if (api->effect == EFFECT_RETURNS_OPERAND)
        points_to_add_edge(program, operand->value, call->result);
    else if (api->effect == EFFECT_COPIES)
        points_to_add_edge(program, operand->value, call_site_get_argument(call, 1)->value);
    else if (api->effect == EFFECT_SETS_DATA)
        add_handle_data_use(program, call, USE_STORE, operand->value);
    else if (api->effect == EFFECT_GETS_DATA)
        add_handle_data_use(program, call, USE_LOAD, call->result);
    else if (api->effect == EFFECT_FORKS)
        propagate_objects(program, &(struct flow_node){.bits = BIT_FORKED}, call->result, 0, 0);
    else if (effect_opens_descriptor(api->effect))
        points_to_add(program, api->operand_position ? operand->written : call->result,
                      call->opened_descriptor =
                          call->opened_descriptor
                              ?: PROGRAM_NEW(program, struct abstract_object, nullptr));
    else
        points_to_add(program, call->result, program->unknown_object);
}

static void apply_library_call(struct program *program, struct call_site *call,
                               const struct api *api)
{
    apply_api_effect(program, call, api ?: &(struct api){});
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (call->arguments[i].is_function)
            points_to_add_use(program, call->arguments[i].value,
                              (struct use){USE_LIBRARY_CALLBACK, .call = call});
}

static void apply_use(struct program *program, const struct use *use,
                      struct abstract_object *object)
{
    const struct function *function = object->function;
    program->flow_count++;
    if (use->kind == USE_LOAD && object->field_nodes)
        apply_load(program, use, object);
    else if (use->kind == USE_STORE && object->field_nodes)
        apply_store(program, use, object);
    else if (use->kind == USE_LIBRARY_CALLBACK && function)
        apply_library_callback(program, use->call, function);
    else if (use->kind == USE_CALL && function && function->has_body)
        apply_call(program, use->call, function);
    else if (use->kind == USE_CALL && function)
        apply_library_call(program, use->call, function->api);
}

void points_to_add_use(struct program *program, struct flow_node *node, struct use use)
{
    if (use.kind == USE_LOAD)
        points_to_add_edge(program, use.field->unknown_object_node, use.operand);
    if (use.kind == USE_STORE)
        points_to_add_edge(program, use.operand, use.field->any_object_node);
    if (!node)
        return;
    struct use *stored_use = memcpy(program_allocate(program, sizeof use), &use, sizeof use);
    node->uses = g_slist_prepend(node->uses, stored_use);
    for (guint i = 0; i < node->propagated_count; i++)
        apply_use(program, stored_use, points_to_get_object(node, i));
}

static bool is_within_limit(const struct program *program)
{
    return program->flow_count <= MAX_FLOW_COUNT;
}

/* Successors and uses added during the loops are prepended, and propagate when they are added. */
static void propagate_changes(struct program *program, struct flow_node *node)
{
    const GSList *successors = node->successors;
    const GSList *uses = node->uses;
    guint first = node->propagated_count;
    guint end = node->propagated_count = points_to_get_count(node);
    node->is_queued = false;
    for (; successors && is_within_limit(program); successors = successors->next)
        propagate_objects(program, node, successors->data, first, end);
    for (; uses && is_within_limit(program); uses = uses->next)
        for (guint i = first; i < end; i++)
            apply_use(program, uses->data, points_to_get_object(node, i));
}

static void drain_worklist(struct program *program)
{
    while (!g_queue_is_empty(&program->worklist))
        propagate_changes(program, g_queue_pop_head(&program->worklist));
}

static bool is_dereferenced(const struct flow_node *node)
{
    for (const GSList *link = node->uses; link; link = link->next)
        if (((const struct use *)link->data)->field)
            return true;
    return false;
}

bool points_to_solve(struct program *program, GError **error)
{
    points_to_add(program, program->unknown_pointer, program->unknown_object);
    drain_worklist(program);
    /* A dereferenced pointer with an empty points-to set was defined outside the analysed code. */
    for (guint i = 0; i < program->nodes->len; i++) {
        struct flow_node *node = program->nodes->pdata[i];
        if (!node->struct_count && !node->is_constant && is_dereferenced(node))
            points_to_add(program, node, program->unknown_object);
    }
    drain_worklist(program);
    return is_within_limit(program) ||
           set_error(error, FAILURE_INPUT,
                     "the points-to analysis exceeded its limit of %d propagation steps; "
                     "lint fewer files at once",
                     MAX_FLOW_COUNT);
}
