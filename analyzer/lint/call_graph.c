#include "call_graph.h"

constexpr size_t STRING_CHUNK_BYTES = 4096;

static void free_node(struct call_graph_node *node)
{
    g_array_unref(node->function.control_flow.blocks);
    g_ptr_array_unref(node->edges_in);
    g_ptr_array_unref(node->edges_out);
    g_free(node->is_reachable);
    g_free(node);
}

struct call_graph *call_graph_new(const struct lint_language *language)
{
    struct call_graph graph = {
        language,
        .nodes = g_ptr_array_new_with_free_func((GDestroyNotify)free_node),
        .edges = g_ptr_array_new_with_free_func(g_free),
        .suppression_comments =
            g_hash_table_new_full(source_location_hash, source_location_equal, nullptr, g_free),
        .sources = g_array_new(false, false, sizeof(struct source_status)),
        .undefined_functions = g_hash_table_new(nullptr, nullptr),
        .unresolved_calls = g_array_new(false, false, sizeof(struct source_location)),
        .unused_config_entries = g_ptr_array_new(),
        .strings = g_string_chunk_new(STRING_CHUNK_BYTES),
    };
    return g_memdup2(&graph, sizeof graph);
}

void call_graph_free(struct call_graph *graph)
{
    if (!graph)
        return;
    for (guint i = 0; i < graph->sources->len; i++)
        g_ptr_array_unref(call_graph_get_source(graph, i)->flag_warnings);
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->edges);
    g_hash_table_unref(graph->suppression_comments);
    g_array_unref(graph->sources);
    g_hash_table_unref(graph->undefined_functions);
    g_array_unref(graph->unresolved_calls);
    g_ptr_array_unref(graph->unused_config_entries);
    g_string_chunk_free(graph->strings);
    g_free(graph);
}

const char *call_graph_intern_string(struct call_graph *graph, const char *text)
{
    return text ? g_string_chunk_insert_const(graph->strings, text) : nullptr;
}

struct call_graph_node *call_graph_add_node(struct call_graph *graph,
                                            const struct call_graph_function *function)
{
    struct call_graph_node *node = g_new(struct call_graph_node, 1);
    *node = (struct call_graph_node){graph->nodes->len, *function, .edges_in = g_ptr_array_new(),
                                     .edges_out = g_ptr_array_new()};
    g_array_ref(function->control_flow.blocks);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void call_graph_add_edge(struct call_graph *graph, const struct call_graph_edge *edge)
{
    struct call_graph_edge *copy = g_memdup2(edge, sizeof *edge);
    g_ptr_array_add(graph->edges, copy);
    g_ptr_array_add(edge->from->edges_out, copy);
    if (edge->to)
        g_ptr_array_add(edge->to->edges_in, copy);
}

void call_graph_add_source(struct call_graph *graph, const struct source_status *source)
{
    g_ptr_array_ref(source->flag_warnings);
    g_array_append_vals(graph->sources, source, 1);
}

void call_graph_add_suppression(struct call_graph *graph, const struct suppression_comment *comment)
{
    struct suppression_comment *copy = g_memdup2(comment, sizeof *comment);
    g_hash_table_replace(graph->suppression_comments, &copy->suppressed_location, copy);
}

const struct suppression_comment *call_graph_find_suppression(const struct call_graph *graph,
                                                              struct source_location location)
{
    const struct suppression_comment *comment =
        g_hash_table_lookup(graph->suppression_comments, &location);
    return comment && *comment->reason ? comment : nullptr;
}

guint call_graph_count_callbacks(const struct call_graph *graph)
{
    guint callback_count = 0;
    for (guint i = 0; i < graph->nodes->len; i++)
        callback_count += call_graph_node_is_callback(graph->nodes->pdata[i]);
    return callback_count;
}

guint call_graph_count_analysed_sources(const struct call_graph *graph)
{
    guint analysed_count = 0;
    for (guint i = 0; i < graph->sources->len; i++)
        analysed_count += !call_graph_get_source(graph, i)->error;
    return analysed_count;
}
