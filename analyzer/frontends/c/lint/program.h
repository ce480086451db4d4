/*
 * The intermediate representation of a C program: its calls, the basic blocks that contain them,
 * and the constraints by which functions, structs and descriptors flow between variables.
 *
 * A pointer and its pointee are one flow node, as are an array and its elements. A NULL node is an
 * unknown value. `struct program` owns all of these, and program_free() frees them together.
 */
#pragma once

#include "analyzer/lint/call_graph.h"
#include "apis.h"

#include <string.h>

/* An element of a points-to set. If `function` and `field_nodes` are NULL, it is a descriptor. */
struct abstract_object {
    struct function *function;
    GHashTable *field_nodes; /* of a struct: a flow node for each field */
    uint8_t depth;           /* number of enclosing structs */
    bool blocks_reads;       /* in the mode that it was opened in */
    bool blocks_writes;
    bool is_made_nonblocking; /* anywhere in the program; overrides the previous two */
};

/* The constant that represents any function's address, and a child's process id. */
#define NONZERO_ADDRESS (INT64_C(1) << 40)

/* Set in `flow_node.bits` for the result of fork(). */
#define BIT_FORKED (UINT64_C(1) << 63)

/* Set in `flow_node.bits` for a field that was assigned a non-constant value. */
#define BIT_COMPUTED (UINT64_C(1) << 62)

/* A constraint variable: a C variable, a field of an object, or the value of an expression. */
struct flow_node {
    const struct function *owner; /* set if only assignments and an argument define it */
    GSList *assignments;          /* struct assignment */
    struct flow_node *base;       /* if set, this node is `base`.`field` */
    struct field *field;
    struct flow_node *written;   /* values stored through this pointer */
    uint32_t parameter_position; /* 1-based; 0 if it is no parameter */
    bool is_constant;
    bool is_queued;
    uint8_t struct_count;
    int64_t constant;

    GSList *successors;
    GSList *uses;           /* struct use */
    GPtrArray *points_to;   /* struct abstract_object; NULL if empty */
    guint propagated_count; /* length of the propagated prefix of `points_to` */
    uint64_t bits;          /* bitwise OR of all its possible constant values */
};

struct assignment {
    const struct flow_node *from;
    const struct basic_block *block; /* the block that contains the assignment */
};

/* A member of a struct type. */
struct field {
    struct flow_node *any_object_node;     /* its values in all objects */
    struct flow_node *unknown_object_node; /* values stored in an unknown object */
    bool is_separate_object;               /* a struct, and an earlier member has the same type */
    struct flow_node *api_callee;          /* if set, a store is treated as a call of this */
};

enum use_kind {
    USE_LOAD,             /* of `field` into `operand` */
    USE_STORE,            /* of `operand` into `field` */
    USE_CALL,             /* as the callee of `call` */
    USE_LIBRARY_CALLBACK, /* as a function that `call` passes to a library */
};

struct use {
    enum use_kind kind;
    struct field *field;
    struct flow_node *operand;
    struct call_site *call;
};

/* The outcomes of comparing `tested_node` with `constant` for which a block is entered. */
enum {
    OUTCOME_LESS = 1,
    OUTCOME_EQUAL = 2,
    OUTCOME_GREATER = 4,
    OUTCOME_ANY = OUTCOME_LESS | OUTCOME_EQUAL | OUTCOME_GREATER,
};

/* The entry condition of a block. Its predecessors are in its function's `control_flow`. */
struct basic_block {
    guint index;
    const struct flow_node *tested_node; /* NULL if the block is entered unconditionally */
    unsigned outcomes;
    int64_t constant;
    uint32_t preceding_call_count;
};

struct argument {
    struct flow_node *value;
    struct flow_node *written; /* for an output parameter, the values that the callee stores */
    bool is_function;          /* according to its type */
};

struct call_site {
    struct source_location location;
    const struct basic_block *block;
    struct flow_node *callee;
    struct flow_node *result;
    struct abstract_object *opened_descriptor; /* NULL unless the call opens one */
    uint32_t argument_count;
    struct argument arguments[];
};

struct function {
    const char *name;
    struct source_location location;
    const struct api *api;
    bool has_body;
    bool is_undefined; /* declared by the project, but defined in no source file */
    GPtrArray *parameters;
    struct flow_node *result;
    GPtrArray *calls;
    GPtrArray *blocks; /* struct basic_block, by index */
    struct control_flow control_flow;
};

struct program {
    const struct apis *apis;
    struct call_graph *graph; /* owns the interned strings and the suppression comments */
    GPtrArray *nodes;
    GPtrArray *functions;
    GHashTable *symbols; /* struct symbol, by name: functions with external linkage */
    GPtrArray *symbols_in_order;
    GHashTable *globals; /* nodes by name */
    GHashTable *fields;  /* by a key that is equal in all files */
    GHashTable *constants;
    struct abstract_object *unknown_object; /* represents all unknown structs */
    struct flow_node *unknown_pointer;      /* points to `unknown_object` only */
    struct abstract_object *standard_input;
    struct flow_node *computed_value; /* its only bit is BIT_COMPUTED */

    GPtrArray *objects;
    GPtrArray *allocations;
    GHashTable *points_to_indexes; /* by node: a hash set of a large `points_to` */
    GQueue worklist;               /* nodes with unpropagated changes */
    uint64_t flow_count;           /* insertions into points-to sets, plus applied uses */
};

struct symbol {
    const char *name;
    struct flow_node *node;
    bool is_from_library;
};

/* `apis` and `graph` must outlive the result. */
struct program *program_new(const struct apis *apis, struct call_graph *graph);
void program_free(struct program *program);

typedef struct program program_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program_t, program_free)

void *program_allocate(struct program *program, size_t bytes);
#define PROGRAM_NEW(program, type, ...)                                                            \
    ((type *)memcpy(program_allocate(program, sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))
const char *program_intern_string(struct program *program, const char *text);

struct flow_node *program_create_node(struct program *program, const struct function *owner);
struct flow_node *program_get_constant(struct program *program, int64_t constant);
struct flow_node *program_get_global(struct program *program, const char *name);
struct field *program_get_field(struct program *program, const char *key);
struct abstract_object *program_create_object(struct program *program);
struct function *program_create_function(struct program *program, const char *name);

/* Returns a constant, nonzero node whose points-to set is still empty. */
struct flow_node *program_create_function_address(struct program *program);

/* `position` is 1-based, or LAST_ARGUMENT. Returns a zeroed argument if it is out of range. */
const struct argument *call_site_get_argument(const struct call_site *call, int position);

/* Whether `mask`, a set of ARG() bits, contains the argument with the 0-based `index`. */
bool call_site_mask_has_argument(const struct call_site *call, uint64_t mask, uint32_t index);

static inline bool flow_node_is_integer(const struct flow_node *node)
{
    return node && node->is_constant && node->constant != NONZERO_ADDRESS;
}
