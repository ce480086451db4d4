/* A breadth-first search from each blocking call to its callers. Suppressed edges come last. */
#include "blocking_paths.h"

struct path_search {
    struct lint *lint;
    enum lint_rule rule;
    GHashTable *visited_nodes;
    GHashTable *reported_callbacks; /* set of struct call_graph_function */
    GQueue unsuppressed_edges;
    GQueue suppressed_edges;
};

static void enqueue_edge(struct path_search *search, const struct call_graph_edge *edge,
                         const struct path_edge *next)
{
    if (edge->kind == EDGE_QUEUED)
        return;
    struct path_edge *path_edge = lint_prepend_edge(search->lint, edge, next);
    g_queue_push_tail(path_edge->suppression ? &search->suppressed_edges
                                             : &search->unsuppressed_edges,
                      path_edge);
}

static const struct path_edge *dequeue_edge(struct path_search *search)
{
    return g_queue_pop_head(&search->unsuppressed_edges)
               ?: g_queue_pop_head(&search->suppressed_edges);
}

static bool violates_rule(const struct path_edge *path_edge,
                          const struct registration *registration)
{
    const char *pattern = path_edge_find_last(path_edge)->registrar_pattern;
    return !pattern || g_pattern_match_simple(pattern, registration->registrar);
}

static void visit_edge(struct path_search *search, const struct path_edge *path_edge)
{
    struct call_graph_node *node = path_edge->edge->from;
    if (!g_hash_table_add(search->visited_nodes, node))
        return;
    if (call_graph_node_is_callback(node) && violates_rule(path_edge, &node->registration) &&
        g_hash_table_add(search->reported_callbacks, &node->function))
        lint_add_path(search->lint, path_edge, search->rule);
    for (guint i = 0; i < node->edges_in->len; i++)
        enqueue_edge(search, node->edges_in->pdata[i], path_edge);
}

static guint hash_function(const void *function)
{
    return source_location_hash(&((const struct call_graph_function *)function)->location);
}

/* One definition may have several nodes, as a header's function has for each file that uses it. */
static gboolean is_same_function(const void *first, const void *second)
{
    const struct call_graph_function *function = first, *other = second;
    return function->name == other->name &&
           source_location_equal(&function->location, &other->location);
}

/* `ends` are the edges of one blocking call, one for each context. */
static void search_callers(struct lint *lint, struct call_graph_edge **ends, guint end_count)
{
    g_autoptr(GHashTable) visited_nodes = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) reported_callbacks = g_hash_table_new(hash_function, is_same_function);
    struct path_search search = {lint, ends[0]->rule, visited_nodes, reported_callbacks};
    for (guint i = 0; i < end_count; i++)
        enqueue_edge(&search, ends[i], nullptr);
    for (const struct path_edge *path_edge; (path_edge = dequeue_edge(&search));)
        visit_edge(&search, path_edge);
}

static int compare_end_pointers(const void *edge, const void *other)
{
    return call_path_compare_ends(*(struct call_graph_edge *const *)edge,
                                  *(struct call_graph_edge *const *)other);
}

void lint_find_blocking_paths(struct lint *lint)
{
    const GPtrArray *edges = lint->graph->edges;
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    for (guint i = 0; i < edges->len; i++)
        if (((const struct call_graph_edge *)edges->pdata[i])->kind == EDGE_BLOCKING)
            g_ptr_array_add(ends, edges->pdata[i]);
    g_ptr_array_sort(ends, compare_end_pointers);
    for (guint first = 0, end = 0; first < ends->len; first = end) {
        while (end < ends->len && call_path_compare_ends(ends->pdata[first], ends->pdata[end]) == 0)
            end++;
        search_callers(lint, (struct call_graph_edge **)ends->pdata + first, end - first);
    }
}
