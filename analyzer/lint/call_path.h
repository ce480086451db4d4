/* One finding: the calls that lead from a callback to the call that violates a rule. */
#pragma once

#include "call_graph.h"

/* A linked list of calls. Paths to the same call share their tails. */
struct path_edge {
    const struct call_graph_edge *edge;
    const struct path_edge *next;                  /* NULL for the reported call */
    const struct suppression_comment *suppression; /* on this edge or a later one */
    guint length;
};

struct call_path {
    const struct call_graph_node *callback;
    const struct path_edge *first;
    const struct call_graph_edge *last; /* the reported call, which has a `library_function` */
    enum lint_rule rule;

    const char *suppression_reason; /* NULL unless the finding is suppressed */
    struct {
        uint64_t count; /* 0 if no trace confirms the path */
        uint64_t worst_ns;
        uint64_t total_ns;
    } measured;
};

static inline const char *call_path_get_callback_name(const struct call_path *path)
{
    return path->callback->function.name;
}

/* The function that contains the reported call. */
static inline const char *call_path_get_caller_name(const struct call_path *path)
{
    return path->last->from->function.name;
}

static inline const struct call_graph_edge *path_edge_find_last(const struct path_edge *path_edge)
{
    while (path_edge->next)
        path_edge = path_edge->next;
    return path_edge->edge;
}

/* Orders the last edges of two paths by location, then by callee. */
static inline int call_path_compare_ends(const struct call_graph_edge *edge,
                                         const struct call_graph_edge *other)
{
    return source_location_compare(&edge->location, &other->location)
               ?: strcmp(edge->library_function, other->library_function);
}
