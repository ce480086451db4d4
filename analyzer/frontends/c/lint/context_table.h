/* Creates the nodes of the call graph: one for each function and list of argument values. */
#pragma once

#include "call_context.h"

struct context_entry {
    const struct function *function;
    const struct abstract_value *arguments; /* one per parameter; NULL for any caller */
    struct call_graph_node *node;
};

struct context_table {
    const struct program *program;
    GPtrArray *entries;       /* struct context_entry, in order of creation */
    GHashTable *entry_set;    /* the same, by function and arguments */
    GHashTable *entry_counts; /* by function */
};

struct context_table context_table_create(const struct program *program);
void context_table_clear(struct context_table *table);

typedef struct context_table context_table_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(context_table_t, context_table_clear)

/* Returns the node of `function` for unknown arguments. */
struct call_graph_node *context_table_get_general_node(struct context_table *table,
                                                       const struct function *function);

/* Returns the node of `callee` for the values that the arguments of `call` have in `caller`. */
struct call_graph_node *context_table_get_callee_node(struct context_table *table,
                                                      struct call_context *caller,
                                                      const struct call_site *call,
                                                      const struct function *callee);
