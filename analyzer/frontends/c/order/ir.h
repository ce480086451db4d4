/* The IR: a C program as a tree that is fast to interpret. It has no reference to libclang. */
#pragma once

#include "analyzer/order/source_site.h"

#include <glib.h>
#include <stdint.h>

enum type_kind {
    TYPE_OTHER, /* void, and types without a model, such as _Complex */
    TYPE_BOOL,
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
};

enum {
    SIZE_UNKNOWN = INT32_MAX, /* treated as unbounded */
    MAX_INTEGER_BITS = 64,    /* a wider integer is TYPE_OTHER */
};

struct type {
    enum type_kind kind;
    int64_t size;
    int64_t stride;    /* size of the pointee or of the array element */
    bool is_read_only; /* a pointer to const */
    uint8_t bit_count; /* of a _BitInt; 0 if all the bits of `size` count */
};

enum node_kind {
    NODE_OPAQUE, /* any construct without a model */
    NODE_INTEGER,
    NODE_REAL,
    NODE_FUNCTION,
    NODE_VARIABLE,
    NODE_MEMBER, /* of a record, or through a pointer to one */
    NODE_BIT_FIELD,
    NODE_INDEX,
    NODE_DEREFERENCE,
    NODE_COMPOUND_LITERAL, /* (type){...} */
    NODE_ADDRESS,
    NODE_CAST,
    NODE_UNARY,
    NODE_BINARY,
    NODE_LOGICAL,
    NODE_COMMA,
    NODE_CONDITIONAL, /* ?: */
    NODE_ASSIGN,
    NODE_UPDATE, /* += and the like, and ++ and -- before their operand */
    NODE_POSTFIX,
    NODE_CALL,
    NODE_VA_ARG,
    NODE_STATEMENT_EXPRESSION, /* ({ ... }) */
    NODE_INITIALIZER_LIST,     /* an initializer in braces */
    NODE_EMPTY,                /* the empty statement */
    NODE_BLOCK,
    NODE_DECLARE,
    NODE_IF,
    NODE_LOOP, /* children are indexed by enum loop_clause */
    NODE_DO,
    NODE_SWITCH,
    NODE_CASE, /* children: the case values (none for default), then a statement */
    NODE_LABEL,
    NODE_GOTO,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_ASSEMBLY,
    NODE_KIND_COUNT,
};

enum node_trait {
    TRAIT_LVALUE = 1,
    TRAIT_OPERATOR = 2, /* its result is an rvalue, so an array or function type decays */
    TRAIT_SIDE_EFFECT = 4,
    TRAIT_STATEMENT = 8,
};

enum loop_clause {
    LOOP_INIT,
    LOOP_CONDITION,
    LOOP_STEP,
    LOOP_BODY,
    LOOP_CLAUSE_COUNT,
};

enum operation {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_BIT_AND,
    OPERATION_BIT_OR,
    OPERATION_BIT_XOR,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_EQUAL,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_COMMA,
    OPERATION_NOT,
    OPERATION_COMPLEMENT,
    OPERATION_COUNT,
};

/* Side effects that the execution of a node may have. */
enum effect {
    EFFECT_SCHEDULES = 1, /* may call the event loop API */
    EFFECT_EXITS = 2,
    EFFECT_GOTO = 4,
    EFFECT_RETURNS = 8,
    EFFECT_BREAKS = 16,
    EFFECT_CONTINUES = 32,
    ORDER_EFFECTS = EFFECT_SCHEDULES | EFFECT_EXITS | EFFECT_GOTO,
    JUMP_EFFECTS = EFFECT_RETURNS | EFFECT_BREAKS | EFFECT_CONTINUES,
};

struct node {
    enum node_kind kind;
    enum operation operation;
    struct type type;
    unsigned effects;
    int child_count;
    struct node **children;
    struct node *parent;
    int64_t offset; /* for a child of NODE_INITIALIZER_LIST: its byte offset */
    union {
        int64_t integer; /* also a member's offset */
        double real;
        struct variable *variable;
        struct ir_function *function;
        struct type output_type; /* of a call: the pointee type of its last argument */
    };
    struct source_site site; /* its name is that of the callee, variable or label; interned */
};

struct variable {
    struct node *declaration; /* its child, if any, is the initializer */
    int slot;                 /* index in the program's statics or its function's locals */
    bool is_static;
    bool is_exported; /* has external linkage */
    bool is_external; /* defined in another translation unit */
    bool is_constexpr;
    char *text; /* of a string literal: type.size bytes and a NUL; otherwise NULL */
};

struct ir_function {
    const char *name;  /* interned */
    struct node *body; /* NULL if the translation unit has no definition */
    GPtrArray *locals; /* struct variable, the parameters first */
    int parameter_count;
    int index;
    bool is_system;
    const struct function_model *model; /* if `body` is NULL; set by effects_annotate_program() */
};

/* Owns all its functions, variables and nodes. */
struct ir_program {
    struct ir_function *main;
    GPtrArray *functions;
    GPtrArray *statics;
    GPtrArray *nodes;
    bool has_other_entry_points; /* exports a function that is unreachable from main() */
};

struct ir_program *ir_program_new(void);
void ir_program_free(struct ir_program *program);
bool ir_program_references_function(const struct ir_program *program, const char *function_name);

struct node *ir_node_new(struct ir_program *program, enum node_kind kind);
void ir_node_add_child(struct node *parent, struct node *child);
bool ir_node_has_trait(const struct node *node, enum node_trait trait);
bool ir_node_contains(const struct node *ancestor, const struct node *node);

/* Returns the direct callee of a NODE_CALL, or NULL for an indirect call. */
const struct ir_function *ir_node_get_callee(const struct node *call);

static inline struct node *ir_node_get_last_child(const struct node *node)
{
    return node->children[node->child_count - 1];
}

/* Returns the third child of a NODE_IF or NODE_CONDITIONAL, or NULL if it has none. */
static inline const struct node *ir_node_get_else_branch(const struct node *node)
{
    return node->child_count > 2 ? node->children[2] : nullptr;
}

/* Returns NULL if `node` is NULL. */
static inline const struct source_site *ir_node_get_site(const struct node *node)
{
    return node ? &node->site : nullptr;
}

static inline bool ir_type_is_aggregate(struct type type)
{
    return type.kind == TYPE_ARRAY || type.kind == TYPE_RECORD;
}

typedef struct ir_program ir_program_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ir_program_t, ir_program_free)
