/* Computes the functions, structs and descriptors that each node may point to, for any caller. */
#pragma once

#include "program.h"

/* These add constraints. Any node may be NULL. */
void points_to_add(struct program *program, struct flow_node *node, struct abstract_object *object);
void points_to_add_function(struct program *program, struct flow_node *node,
                            struct function *function);
void points_to_add_edge(struct program *program, struct flow_node *from, struct flow_node *to);
void points_to_add_use(struct program *program, struct flow_node *node, struct use use);

/* Propagates to a fixpoint. Fails if that exceeds MAX_FLOW_COUNT. */
[[nodiscard]] bool points_to_solve(struct program *program, GError **error);

static inline guint points_to_get_count(const struct flow_node *node)
{
    return node && node->points_to ? node->points_to->len : 0;
}

static inline struct abstract_object *points_to_get_object(const struct flow_node *node,
                                                           guint index)
{
    return node->points_to->pdata[index];
}
