/* The state and functions that the lower*.c files share. */
#pragma once

#include "cursors.h"

struct ir_lowering_context {
    struct ir_program *program;
    GHashTable *lowered_declarations; /* struct variable or ir_function, by canonical CXCursor */
    GHashTable *tentative;            /* names of the variables declared without extern */
    GArray *pending_definitions;      /* CXCursor of each definition not lowered yet */
    struct ir_function *current_function; /* the function being lowered */
    CXCursor definition;                  /* of `current_function` */
    GArray *scanned_loops;                /* for_clauses_scan(definition); NULL until needed */
    char *const *arguments;               /* the command line passed to libclang */
    bool is_too_deep;                     /* a subtree was skipped for lack of stack */
};

struct node *ir_lower_node(struct ir_lowering_context *context, CXCursor cursor);

/* Returns a node of `kind` whose children are the lowered children of `cursor`. */
struct node *ir_lower_with_children(struct ir_lowering_context *context, CXCursor cursor,
                                    enum node_kind kind);

struct node *ir_lower_initializer_list(struct ir_lowering_context *context, CXCursor cursor);
struct node *ir_lower_declaration(struct ir_lowering_context *context, CXCursor cursor);
struct node *ir_lower_reference(struct ir_lowering_context *context, CXCursor cursor);
struct node *ir_lower_string(struct ir_lowering_context *context, CXCursor cursor);
