#include "ir.h"

static const uint8_t node_traits[NODE_KIND_COUNT] = {
    [NODE_VARIABLE] = TRAIT_LVALUE,
    [NODE_MEMBER] = TRAIT_LVALUE,
    [NODE_BIT_FIELD] = TRAIT_LVALUE,
    [NODE_INDEX] = TRAIT_LVALUE,
    [NODE_DEREFERENCE] = TRAIT_LVALUE,
    [NODE_COMPOUND_LITERAL] = TRAIT_LVALUE,
    [NODE_ADDRESS] = TRAIT_OPERATOR,
    [NODE_CAST] = TRAIT_OPERATOR,
    [NODE_UNARY] = TRAIT_OPERATOR,
    [NODE_BINARY] = TRAIT_OPERATOR,
    [NODE_LOGICAL] = TRAIT_OPERATOR,
    [NODE_COMMA] = TRAIT_OPERATOR,
    [NODE_CONDITIONAL] = TRAIT_OPERATOR,
    [NODE_ASSIGN] = TRAIT_OPERATOR | TRAIT_SIDE_EFFECT,
    [NODE_UPDATE] = TRAIT_OPERATOR | TRAIT_SIDE_EFFECT,
    [NODE_POSTFIX] = TRAIT_OPERATOR | TRAIT_SIDE_EFFECT,
    [NODE_CALL] = TRAIT_OPERATOR | TRAIT_SIDE_EFFECT,
    [NODE_VA_ARG] = TRAIT_OPERATOR | TRAIT_SIDE_EFFECT,
    [NODE_STATEMENT_EXPRESSION] = TRAIT_OPERATOR | TRAIT_SIDE_EFFECT,
    [NODE_EMPTY] = TRAIT_STATEMENT,
    [NODE_BLOCK] = TRAIT_STATEMENT,
    [NODE_DECLARE] = TRAIT_STATEMENT,
    [NODE_IF] = TRAIT_STATEMENT,
    [NODE_LOOP] = TRAIT_STATEMENT,
    [NODE_DO] = TRAIT_STATEMENT,
    [NODE_SWITCH] = TRAIT_STATEMENT,
    [NODE_CASE] = TRAIT_STATEMENT,
    [NODE_LABEL] = TRAIT_STATEMENT,
    [NODE_GOTO] = TRAIT_STATEMENT,
    [NODE_BREAK] = TRAIT_STATEMENT,
    [NODE_CONTINUE] = TRAIT_STATEMENT,
    [NODE_RETURN] = TRAIT_STATEMENT,
    [NODE_ASSEMBLY] = TRAIT_STATEMENT,
};

static void free_node(void *node)
{
    g_free(((struct node *)node)->children);
    g_free(node);
}

static void free_function(void *function)
{
    g_ptr_array_unref(((struct ir_function *)function)->locals);
    g_free(function);
}

static void free_static(void *variable)
{
    g_free(((struct variable *)variable)->text);
    g_free(variable);
}

struct ir_program *ir_program_new(void)
{
    struct ir_program program = {.functions = g_ptr_array_new_with_free_func(free_function),
                                 .statics = g_ptr_array_new_with_free_func(free_static),
                                 .nodes = g_ptr_array_new_with_free_func(free_node)};
    return g_memdup2(&program, sizeof program);
}

void ir_program_free(struct ir_program *program)
{
    if (!program)
        return;
    g_ptr_array_unref(program->functions);
    g_ptr_array_unref(program->statics);
    g_ptr_array_unref(program->nodes);
    g_free(program);
}

bool ir_program_references_function(const struct ir_program *program, const char *function_name)
{
    for (guint i = 0; i < program->functions->len; i++)
        if (g_str_equal(((struct ir_function *)program->functions->pdata[i])->name, function_name))
            return true;
    return false;
}

struct node *ir_node_new(struct ir_program *program, enum node_kind kind)
{
    struct node *node = g_new0(struct node, 1);
    node->kind = kind;
    g_ptr_array_add(program->nodes, node);
    return node;
}

void ir_node_add_child(struct node *parent, struct node *child)
{
    parent->children = g_renew(struct node *, parent->children, parent->child_count + 1);
    parent->children[parent->child_count++] = child;
    child->parent = parent;
}

bool ir_node_has_trait(const struct node *node, enum node_trait trait)
{
    return node_traits[node->kind] & trait;
}

bool ir_node_contains(const struct node *ancestor, const struct node *node)
{
    while (node && node != ancestor)
        node = node->parent;
    return node;
}

const struct ir_function *ir_node_get_callee(const struct node *call)
{
    const struct node *callee = call->children[0];
    while (callee->kind == NODE_CAST)
        callee = callee->children[0];
    return callee->kind == NODE_FUNCTION ? callee->function : nullptr;
}
