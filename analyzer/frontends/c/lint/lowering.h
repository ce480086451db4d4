/* Lowers one translation unit to the IR of program.h. Internal to the lowering files. */
#pragma once

#include "analyzer/frontends/c/syntax.h"
#include "analyzer/frontends/c/threads.h"
#include "points_to.h"

/* The state of the innermost loop and switch, for break, continue and case. */
struct jump_context {
    const struct basic_block *break_block;
    const struct basic_block *continue_block;
    const struct basic_block *switch_block; /* the block that evaluates `switch_value` */
    const struct flow_node *switch_value;
    bool has_default;
};

struct lowering_context {
    struct program *program;
    const char *directory;
    GHashTable *declarations; /* flow nodes and fields, by declaration cursor */
    GHashTable *paths;        /* by CXFile */
    GHashTable *goto_blocks;  /* by label: the join of the blocks that jump to it */
    struct function *function;
    const struct basic_block *block;        /* NULL in unreachable code */
    const struct basic_block *return_block; /* the join of the blocks that return */
    struct jump_context jumps;
    bool is_too_deep; /* a subtree was skipped for lack of stack */
};

/* Every recursion over the syntax tree stops when this returns false. */
static inline bool lowering_check_depth(struct lowering_context *lowering)
{
    lowering->is_too_deep |= threads_is_stack_low();
    return !lowering->is_too_deep;
}

/* lower_names.c */
struct source_location lowering_convert_location(struct lowering_context *lowering,
                                                 CXSourceLocation location);
struct source_location lowering_get_location(struct lowering_context *lowering, CXCursor cursor);
struct flow_node *lowering_get_node(struct lowering_context *lowering, CXCursor declaration);
struct field *lowering_get_field(struct lowering_context *lowering, CXCursor declaration);
struct symbol *lowering_get_symbol(struct lowering_context *lowering, const char *name);
struct flow_node *lowering_create_object_node(struct lowering_context *lowering);

/* lower_expressions.c */
struct flow_node *lower_expression(struct lowering_context *lowering, CXCursor cursor);
struct flow_node *lowering_add_load(struct lowering_context *lowering, struct flow_node *base,
                                    CXCursor declaration);

/* lower_stores.c */
void lowering_add_copy(struct lowering_context *lowering, struct flow_node *from,
                       struct flow_node *to);
void lowering_add_assignment(struct lowering_context *lowering, CXCursor cursor,
                             struct flow_node *target, struct flow_node *value);
void lowering_add_store(struct lowering_context *lowering, CXCursor cursor, struct flow_node *base,
                        struct field *field, struct flow_node *value);

/* Returns the node of the values that are stored through `pointer`. */
struct flow_node *lowering_get_written_node(struct lowering_context *lowering,
                                            struct flow_node *pointer);

/* Returns the key in `program->globals` of one element of `array`, for g_free(). */
char *lowering_format_element_key(const struct flow_node *array, int64_t index);

/*
 * Returns the node of element `index` in an array of functions or a const table; otherwise `array`.
 */
struct flow_node *lowering_get_element(struct lowering_context *lowering, CXType type,
                                       struct flow_node *array, int64_t index);

/* Returns a node whose values flow to the target of `pointer`, or NULL if that is not tracked. */
struct flow_node *lowering_create_write_back(struct lowering_context *lowering, CXCursor cursor,
                                             struct flow_node *pointer);
void lowering_add_alias(struct lowering_context *lowering, CXCursor cursor,
                        struct flow_node *pointer, struct flow_node *alias);

/* lower_initializers.c */
void lower_variable(struct lowering_context *lowering, CXCursor declaration);

/* Stores the items of the list `cursor` in `object`, or in a new node if that is NULL. */
struct flow_node *lower_initializer(struct lowering_context *lowering, CXCursor cursor,
                                    struct flow_node *object);

/* lower_calls.c */
struct flow_node *lower_call_site(struct lowering_context *lowering, CXCursor cursor);
void lower_store_as_call(struct lowering_context *lowering, CXCursor cursor,
                         struct flow_node *callee, struct flow_node *base, struct flow_node *value);

/* lower_branches.c */
struct branches {
    const struct basic_block *if_true;
    const struct basic_block *if_false;
};

/* `first` and `second` are its predecessors. `first` is NULL only for the entry block. */
struct basic_block *lowering_create_block(struct lowering_context *lowering,
                                          const struct basic_block *first,
                                          const struct basic_block *second);
const struct basic_block *lowering_join_blocks(struct lowering_context *lowering,
                                               const struct basic_block *first,
                                               const struct basic_block *second);
const struct basic_block *lowering_create_conditional_block(struct lowering_context *lowering,
                                                            const struct basic_block *from,
                                                            const struct flow_node *tested_node,
                                                            unsigned outcomes, int64_t constant);
struct branches lower_condition(struct lowering_context *lowering, CXCursor cursor);

/* Lowers `if` or `?:`. For `?:`, returns the union of the values of both branches. */
struct flow_node *lower_conditional(struct lowering_context *lowering, CXCursor cursor);

/* lower_statements.c. Returns the value of an expression, or of the last one in a block. */
struct flow_node *lower_statement(struct lowering_context *lowering, CXCursor cursor);

/* lower_comments.c */
void lower_suppression_comments(struct lowering_context *lowering, CXTranslationUnit unit);
