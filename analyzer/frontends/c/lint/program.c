#include "program.h"

#include <string.h>

static void free_node(struct flow_node *node)
{
    g_slist_free(node->assignments);
    g_slist_free(node->successors);
    g_slist_free(node->uses);
    g_clear_pointer(&node->points_to, g_ptr_array_unref);
    g_free(node);
}

static void free_function(struct function *function)
{
    g_ptr_array_unref(function->parameters);
    g_ptr_array_unref(function->calls);
    g_ptr_array_unref(function->blocks);
    g_array_unref(function->control_flow.blocks);
    g_free(function);
}

static void free_object(struct abstract_object *object)
{
    g_hash_table_unref(object->field_nodes);
    g_free(object);
}

struct program *program_new(const struct apis *apis, struct call_graph *graph)
{
    struct program *program = g_new(struct program, 1);
    *program = (struct program){
        apis,
        graph,
        .nodes = g_ptr_array_new_with_free_func((GDestroyNotify)free_node),
        .functions = g_ptr_array_new_with_free_func((GDestroyNotify)free_function),
        .symbols = g_hash_table_new(g_str_hash, g_str_equal),
        .symbols_in_order = g_ptr_array_new(),
        .globals = g_hash_table_new(g_str_hash, g_str_equal),
        .fields = g_hash_table_new(g_str_hash, g_str_equal),
        .constants = g_hash_table_new(g_int64_hash, g_int64_equal),
        .objects = g_ptr_array_new_with_free_func((GDestroyNotify)free_object),
        .allocations = g_ptr_array_new_with_free_func(g_free),
        .points_to_indexes =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_hash_table_unref),
    };
    program->unknown_object = program_create_object(program);
    program->standard_input = PROGRAM_NEW(program, struct abstract_object, .blocks_reads = true);
    program->unknown_pointer = program_create_node(program, nullptr);
    program->computed_value = program_get_constant(program, BIT_COMPUTED);
    return program;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    GHashTable *tables[] = {program->symbols, program->globals, program->fields, program->constants,
                            program->points_to_indexes};
    GPtrArray *arrays[] = {program->nodes, program->functions, program->objects,
                           program->allocations, program->symbols_in_order};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_queue_clear(&program->worklist);
    g_free(program);
}

static void *append_owned(GPtrArray *owner, void *item)
{
    g_ptr_array_add(owner, item);
    return item;
}

void *program_allocate(struct program *program, size_t bytes)
{
    return append_owned(program->allocations, g_malloc0(bytes));
}

const char *program_intern_string(struct program *program, const char *text)
{
    return call_graph_intern_string(program->graph, text);
}

struct flow_node *program_create_node(struct program *program, const struct function *owner)
{
    struct flow_node *node = append_owned(program->nodes, g_new0(struct flow_node, 1));
    node->owner = owner;
    return node;
}

struct flow_node *program_get_constant(struct program *program, int64_t constant)
{
    struct flow_node *node = g_hash_table_lookup(program->constants, &constant);
    if (!node) {
        node = program_create_node(program, nullptr);
        *node =
            (struct flow_node){.is_constant = true, .constant = constant, .bits = MAX(constant, 0)};
        g_hash_table_insert(program->constants, &node->constant, node);
    }
    return node;
}

struct flow_node *program_create_function_address(struct program *program)
{
    struct flow_node *node = program_create_node(program, nullptr);
    *node = (struct flow_node){.is_constant = true, .constant = NONZERO_ADDRESS};
    return node;
}

struct flow_node *program_get_global(struct program *program, const char *name)
{
    struct flow_node *node = g_hash_table_lookup(program->globals, name);
    if (!node) {
        node = program_create_node(program, nullptr);
        g_hash_table_insert(program->globals, (char *)program_intern_string(program, name), node);
    }
    return node;
}

struct field *program_get_field(struct program *program, const char *key)
{
    struct field *field = g_hash_table_lookup(program->fields, key);
    if (!field) {
        field = PROGRAM_NEW(program, struct field, program_create_node(program, nullptr),
                            program_create_node(program, nullptr));
        g_hash_table_insert(program->fields, (char *)program_intern_string(program, key), field);
    }
    return field;
}

struct abstract_object *program_create_object(struct program *program)
{
    struct abstract_object *object =
        append_owned(program->objects, g_new0(struct abstract_object, 1));
    object->field_nodes = g_hash_table_new(nullptr, nullptr);
    return object;
}

struct function *program_create_function(struct program *program, const char *name)
{
    struct function *function = append_owned(program->functions, g_new(struct function, 1));
    *function = (struct function){
        program_intern_string(program, name),
        .parameters = g_ptr_array_new(),
        .calls = g_ptr_array_new(),
        .blocks = g_ptr_array_new(),
        .control_flow = {g_array_new(false, false, sizeof(struct control_flow_block)), NO_BLOCK},
    };
    return function;
}

const struct argument *call_site_get_argument(const struct call_site *call, int position)
{
    static const struct argument absent_argument;
    uint32_t index = (position == LAST_ARGUMENT ? call->argument_count : (uint32_t)position) - 1;
    return index < call->argument_count ? &call->arguments[index] : &absent_argument;
}

bool call_site_mask_has_argument(const struct call_site *call, uint64_t mask, uint32_t index)
{
    return (index + 1 < LAST_ARGUMENT && mask & ARG(index + 1)) ||
           (index + 1 == call->argument_count && mask & ARG(LAST_ARGUMENT));
}
