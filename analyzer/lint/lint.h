/* The findings of `loopscope lint` in one call graph. Each rule's search adds its own. */
#pragma once

#include "call_path.h"

struct lint {
    const struct call_graph *graph;
    GPtrArray *paths; /* struct call_path; those that end in the same call are adjacent */
    GPtrArray *path_edges;
    GHashTable *used_comments; /* set of struct suppression_comment */
    bool has_trace;
};

/* `graph` must outlive the result. */
struct lint *lint_new(const struct call_graph *graph);
void lint_free(struct lint *lint);

typedef struct lint lint_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lint_t, lint_free)

/* Returns a list of `edge` followed by `next`, which may be NULL. `lint` owns it. */
struct path_edge *lint_prepend_edge(struct lint *lint, const struct call_graph_edge *edge,
                                    const struct path_edge *next);

/* `first` must start at a callback. A comment on any edge or on its registration suppresses it. */
void lint_add_path(struct lint *lint, const struct path_edge *first, enum lint_rule rule);

static inline struct call_path *lint_get_path(const struct lint *lint, guint index)
{
    return lint->paths->pdata[index];
}
