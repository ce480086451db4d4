/*
 * A node is nonterminating if it cannot return without calling or queueing a nonterminating node.
 * All nodes start as nonterminating, and are marked as terminating until a fixpoint is reached.
 * Every nonterminating edge then leads into a cycle, which is a queue flood if it has a queued
 * edge.
 */
#include "queue_floods.h"

struct cycle_search {
    struct lint *lint;
    bool *is_terminating; /* by node index */
};

static bool is_nonterminating_edge(const struct cycle_search *search,
                                   const struct call_graph_edge *edge)
{
    return edge->to && edge->is_only_target && !search->is_terminating[edge->to->index];
}

static bool can_return(const struct cycle_search *search, const struct call_graph_node *node)
{
    const struct control_flow *flow = &node->function.control_flow;
    g_autofree bool *can_complete = g_memdup2(node->is_reachable, flow->blocks->len);
    bool has_nonterminating_edge = false;
    for (guint i = 0; i < node->edges_out->len; i++) {
        const struct call_graph_edge *edge = node->edges_out->pdata[i];
        if (is_nonterminating_edge(search, edge)) {
            can_complete[edge->block_index] = false;
            has_nonterminating_edge = true;
        }
    }
    for (guint i = 0; i < flow->blocks->len; i++)
        can_complete[i] =
            can_complete[i] && control_flow_has_marked_predecessor(flow, i, can_complete);
    return !has_nonterminating_edge ||
           (flow->exit_index != NO_BLOCK && can_complete[flow->exit_index]);
}

static void mark_exiting_nodes(struct cycle_search *search,
                               const struct call_graph_node *exiting_node)
{
    GQueue worklist = G_QUEUE_INIT;
    for (const struct call_graph_node *node = exiting_node; node;
         node = g_queue_pop_head(&worklist)) {
        if (search->is_terminating[node->index])
            continue;
        search->is_terminating[node->index] = true;
        for (guint i = 0; i < node->edges_in->len; i++)
            g_queue_push_tail(&worklist,
                              ((struct call_graph_edge *)node->edges_in->pdata[i])->from);
    }
}

static void mark_returning_nodes(struct cycle_search *search)
{
    const GPtrArray *nodes = search->lint->graph->nodes;
    g_autofree bool *is_evaluated = g_new0(bool, nodes->len);
    GQueue worklist = G_QUEUE_INIT;
    for (guint i = 0; i < nodes->len; i++)
        g_queue_push_head(&worklist, nodes->pdata[i]);
    for (const struct call_graph_node *node; (node = g_queue_pop_head(&worklist));) {
        is_evaluated[node->index] = true;
        if (search->is_terminating[node->index] || !can_return(search, node))
            continue;
        search->is_terminating[node->index] = true;
        for (guint i = 0; i < node->edges_in->len; i++) {
            struct call_graph_node *caller =
                ((struct call_graph_edge *)node->edges_in->pdata[i])->from;
            if (is_evaluated[caller->index])
                g_queue_push_tail(&worklist, caller);
            is_evaluated[caller->index] = false;
        }
    }
}

static const struct call_graph_edge *find_nonterminating_edge(const struct cycle_search *search,
                                                              const struct call_graph_node *node)
{
    guint i = 0;
    while (!is_nonterminating_edge(search, node->edges_out->pdata[i]))
        i++;
    return node->edges_out->pdata[i];
}

/* The path starts at a queued callback, and ends at the call that queues it again. */
static void add_cycle(struct cycle_search *search, const struct call_graph_node *member)
{
    g_autoptr(GPtrArray) cycle = g_ptr_array_new();
    guint end = 0;
    do {
        const struct call_graph_edge *edge = find_nonterminating_edge(search, member);
        g_ptr_array_add(cycle, (void *)edge);
        end = edge->kind == EDGE_QUEUED ? cycle->len : end;
        member = edge->to;
    } while (member != ((struct call_graph_edge *)cycle->pdata[0])->from);
    const struct path_edge *first = nullptr;
    for (guint i = cycle->len; end && i-- > 0;)
        first = lint_prepend_edge(search->lint, cycle->pdata[(end + i) % cycle->len], first);
    if (first && call_graph_node_is_callback(first->edge->from))
        lint_add_path(search->lint, first, LINT_RULE_QUEUE_FLOOD);
}

static void add_cycles(struct cycle_search *search)
{
    const GPtrArray *nodes = search->lint->graph->nodes;
    g_autofree guint *walks = g_new0(guint, nodes->len); /* 1-based first walk, by node */
    for (guint i = 0; i < nodes->len; i++) {
        const struct call_graph_node *node = nodes->pdata[i];
        for (; !search->is_terminating[i] && !walks[node->index];
             node = find_nonterminating_edge(search, node)->to)
            walks[node->index] = i + 1;
        if (walks[node->index] == i + 1)
            add_cycle(search, node);
    }
}

void lint_find_queue_floods(struct lint *lint)
{
    const struct call_graph *graph = lint->graph;
    g_autofree bool *is_terminating = g_new0(bool, graph->nodes->len);
    struct cycle_search search = {lint, is_terminating};
    for (guint i = 0; i < graph->nodes->len; i++)
        if (((const struct call_graph_node *)graph->nodes->pdata[i])->may_exit)
            mark_exiting_nodes(&search, graph->nodes->pdata[i]);
    mark_returning_nodes(&search);
    add_cycles(&search);
}
