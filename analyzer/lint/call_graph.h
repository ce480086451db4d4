/*
 * The boundary between a language's front end, which builds the graph, and the lint rules, which
 * only read it. It contains the callbacks and every function that they can reach. It is
 * context-sensitive: a function may have several nodes, one for each list of argument values.
 *
 * The graph owns all that it refers to. Names and paths come from call_graph_intern_string(), and
 * paths are absolute.
 */
#pragma once

#include "analyzer/model/source_location.h"
#include "control_flow.h"
#include "language.h"

struct call_graph_function {
    const char *name;
    struct source_location location;
    struct control_flow control_flow;
};

/* The call that passes a callback to the loop. */
struct registration {
    const char *registrar; /* the name of the library function */
    struct source_location location;
};

struct call_graph_node {
    guint index; /* in `nodes` */
    struct call_graph_function function;
    struct registration registration; /* zeroed unless the node is a callback */
    GPtrArray *edges_in;
    GPtrArray *edges_out;
    bool *is_reachable; /* by block index, in this node's context */
    bool may_exit;      /* it can stop the loop, or exit without a failure status */
};

enum edge_kind {
    EDGE_CALL,     /* `to` runs before the call returns */
    EDGE_QUEUED,   /* `to` runs as a tick or a microtask, before the loop's next phase */
    EDGE_BLOCKING, /* the call violates `rule`; `to` is NULL */
};

struct call_graph_edge {
    enum edge_kind kind;
    struct call_graph_node *from;
    struct call_graph_node *to;
    struct source_location location;
    guint block_index;            /* of the call, in the function of `from` */
    const char *library_function; /* the callee; NULL if the call goes to `to` itself */
    bool is_indirect;             /* the callee is computed, not named */
    bool is_only_target;          /* the call has no other possible target */
    enum lint_rule rule;
    const char
        *registrar_pattern; /* static; if set, `rule` applies only if the registrar matches */
};

/* A comment that suppresses the findings for the calls on one line. */
struct suppression_comment {
    struct source_location suppressed_location;
    struct source_location comment_location;
    const char *reason; /* if empty, the comment has no effect */
};

/* The result of reading one source file. */
struct source_status {
    const char *path;
    const char *error;          /* NULL if the file was analysed */
    GPtrArray *flag_warnings;   /* a message for each compiler flag that was not used */
    bool used_fallback_dialect; /* it does not parse in the language's default dialect */
};

struct call_graph {
    const struct lint_language *language;
    GPtrArray *nodes;
    GPtrArray *edges;
    GHashTable *suppression_comments; /* by `suppressed_location` */
    GArray *sources;                  /* struct source_status */

    guint skipped_file_count;         /* files in other languages */
    GHashTable *undefined_functions;  /* set of the names of callees that no source defines */
    GArray *unresolved_calls;         /* struct source_location: indirect calls without a target */
    GPtrArray *unused_config_entries; /* names under [lint] that matched nothing */

    GStringChunk *strings;
};

struct call_graph *call_graph_new(const struct lint_language *language);
void call_graph_free(struct call_graph *graph);

typedef struct call_graph call_graph_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(call_graph_t, call_graph_free)

/* Returns the same pointer for equal strings, and NULL for NULL. */
const char *call_graph_intern_string(struct call_graph *graph, const char *text);

/* Adds a reference to `function->control_flow.blocks`. */
struct call_graph_node *call_graph_add_node(struct call_graph *graph,
                                            const struct call_graph_function *function);
void call_graph_add_edge(struct call_graph *graph, const struct call_graph_edge *edge);

/* Adds a reference to `source->flag_warnings`. */
void call_graph_add_source(struct call_graph *graph, const struct source_status *source);

/* Replaces any comment with the same `suppressed_location`. */
void call_graph_add_suppression(struct call_graph *graph,
                                const struct suppression_comment *comment);

/* Returns NULL if no comment with a reason applies to `location`. */
const struct suppression_comment *call_graph_find_suppression(const struct call_graph *graph,
                                                              struct source_location location);

guint call_graph_count_callbacks(const struct call_graph *graph);
guint call_graph_count_analysed_sources(const struct call_graph *graph);

static inline const struct source_status *call_graph_get_source(const struct call_graph *graph,
                                                                guint index)
{
    return &g_array_index(graph->sources, struct source_status, index);
}

static inline bool call_graph_node_is_callback(const struct call_graph_node *node)
{
    return node->registration.registrar;
}
