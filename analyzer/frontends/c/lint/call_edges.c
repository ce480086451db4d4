#include "call_edges.h"

#include "api_conditions.h"

/* The state for adding the outgoing edges of one node. */
struct node_expansion {
    struct context_table *contexts;
    struct call_graph *graph;
    GHashTable *unresolved_calls; /* set of struct call_site, for all nodes */
    struct call_graph_node *node;
    struct call_context *context;
};

/* `edge` calls a library function, which calls or queues some of its arguments. */
static void add_callback_edges(struct node_expansion *expansion, const struct call_site *call,
                               const struct api *api, struct call_graph_edge edge)
{
    bool is_queued = api->effect == EFFECT_QUEUES;
    uint64_t mask = is_queued ? api->registered_arguments : api->called_arguments;
    edge.kind = is_queued ? EDGE_QUEUED : EDGE_CALL;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (!call_site_mask_has_argument(call, mask, i))
            continue;
        g_autoptr(GPtrArray) targets =
            call_context_list_functions(expansion->context, call->arguments[i].value);
        edge.is_only_target &= is_queued && targets->len == 1;
        for (guint j = 0; j < targets->len; j++) {
            edge.to = context_table_get_general_node(expansion->contexts, targets->pdata[j]);
            call_graph_add_edge(expansion->graph, &edge);
        }
    }
}

static void add_blocking_edge(struct node_expansion *expansion, const struct call_site *call,
                              const struct api *api, struct call_graph_edge edge)
{
    bool is_blocking = api_conditions_are_met(expansion->context, call, api);
    edge.kind = EDGE_BLOCKING;
    edge.rule = api->rule;
    edge.registrar_pattern = is_blocking ? nullptr : api->forbidden_registrar;
    if (is_blocking || edge.registrar_pattern)
        call_graph_add_edge(expansion->graph, &edge);
}

static bool is_failure_exit(struct call_context *context, const struct call_site *call)
{
    struct abstract_value status = call_context_evaluate_argument(context, call, 1);
    return status.state == VALUE_CONSTANT && status.constant != 0;
}

static void add_library_edges(struct node_expansion *expansion, const struct call_site *call,
                              const struct api *api, struct call_graph_edge edge)
{
    if (api->rule)
        add_blocking_edge(expansion, call, api, edge);
    if (api->effect == EFFECT_EXITS && !is_failure_exit(expansion->context, call))
        expansion->node->may_exit = true;
    add_callback_edges(expansion, call, api, edge);
}

static void add_callee_edges(struct node_expansion *expansion, const struct call_site *call,
                             const struct function *callee, bool is_only_target)
{
    struct call_graph_edge edge = {EDGE_CALL,
                                   expansion->node,
                                   .location = call->location,
                                   .block_index = call->block->index,
                                   .is_indirect = !call->callee->is_constant,
                                   .is_only_target = is_only_target};
    if (callee->api) {
        edge.library_function = callee->name;
        add_library_edges(expansion, call, callee->api, edge);
    } else if (callee->has_body) {
        edge.to =
            context_table_get_callee_node(expansion->contexts, expansion->context, call, callee);
        call_graph_add_edge(expansion->graph, &edge);
    } else if (callee->is_undefined) {
        g_hash_table_add(expansion->graph->undefined_functions, (char *)callee->name);
    }
}

static bool may_point_to_function(const struct flow_node *node)
{
    for (guint i = 0; i < points_to_get_count(node); i++)
        if (points_to_get_object(node, i)->function)
            return true;
    return false;
}

static void add_call_edges(struct node_expansion *expansion, const struct call_site *call)
{
    g_autoptr(GPtrArray) callees = call_context_list_functions(expansion->context, call->callee);
    if (!callees->len && !may_point_to_function(call->callee) &&
        g_hash_table_add(expansion->unresolved_calls, (void *)call))
        g_array_append_val(expansion->graph->unresolved_calls, call->location);
    for (guint i = 0; i < callees->len; i++)
        add_callee_edges(expansion, call, callees->pdata[i], callees->len == 1);
}

static void expand_node(struct context_table *contexts, GHashTable *unresolved_calls,
                        const struct context_entry *entry)
{
    const struct program *program = contexts->program;
    const GPtrArray *calls = entry->function->calls;
    g_auto(call_context_t) context =
        call_context_create(program, entry->function, entry->arguments);
    struct node_expansion expansion = {contexts, program->graph, unresolved_calls, entry->node,
                                       &context};
    for (guint i = 0; i < calls->len; i++) {
        const struct call_site *call = calls->pdata[i];
        if (context.is_reachable[call->block->index])
            add_call_edges(&expansion, call);
    }
    entry->node->is_reachable = g_steal_pointer(&context.is_reachable);
}

/* A callback may itself be a blocking library function, or be undefined. */
static void inspect_callback(struct call_graph *graph, const struct context_entry *entry)
{
    const struct function *callback = entry->function;
    if (callback->api && callback->api->rule)
        call_graph_add_edge(
            graph, &(struct call_graph_edge){
                       EDGE_BLOCKING, entry->node, .location = entry->node->registration.location,
                       .library_function = callback->name, .rule = callback->api->rule});
    if (callback->is_undefined)
        g_hash_table_add(graph->undefined_functions, (char *)callback->name);
}

void call_edges_add_all(struct context_table *contexts)
{
    g_autoptr(GHashTable) unresolved_calls = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < contexts->entries->len; i++)
        inspect_callback(contexts->program->graph, contexts->entries->pdata[i]);
    /* Expanding a node appends the entries of its callees. */
    for (guint i = 0; i < contexts->entries->len; i++)
        expand_node(contexts, unresolved_calls, contexts->entries->pdata[i]);
}
