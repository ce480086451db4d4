#include "lint.h"

struct lint *lint_new(const struct call_graph *graph)
{
    struct lint lint = {graph, .paths = g_ptr_array_new_with_free_func(g_free),
                        .path_edges = g_ptr_array_new_with_free_func(g_free),
                        .used_comments = g_hash_table_new(nullptr, nullptr)};
    return g_memdup2(&lint, sizeof lint);
}

void lint_free(struct lint *lint)
{
    if (!lint)
        return;
    g_ptr_array_unref(lint->paths);
    g_ptr_array_unref(lint->path_edges);
    g_hash_table_unref(lint->used_comments);
    g_free(lint);
}

/* Returns the comment that applies to `location`, or NULL, and records it as used. */
static const struct suppression_comment *use_suppression(struct lint *lint,
                                                         struct source_location location)
{
    const struct suppression_comment *comment = call_graph_find_suppression(lint->graph, location);
    if (comment)
        g_hash_table_add(lint->used_comments, (void *)comment);
    return comment;
}

struct path_edge *lint_prepend_edge(struct lint *lint, const struct call_graph_edge *edge,
                                    const struct path_edge *next)
{
    const struct suppression_comment *comment = use_suppression(lint, edge->location);
    struct path_edge *path_edge = g_new(struct path_edge, 1);
    *path_edge =
        (struct path_edge){edge, next, next && next->suppression ? next->suppression : comment,
                           next ? next->length + 1 : 1};
    g_ptr_array_add(lint->path_edges, path_edge);
    return path_edge;
}

void lint_add_path(struct lint *lint, const struct path_edge *first, enum lint_rule rule)
{
    const struct call_graph_node *callback = first->edge->from;
    const struct suppression_comment *comment =
        first->suppression ?: use_suppression(lint, callback->registration.location);
    struct call_path path = {callback, first, path_edge_find_last(first), rule,
                             comment ? comment->reason : nullptr};
    g_ptr_array_add(lint->paths, g_memdup2(&path, sizeof path));
}
