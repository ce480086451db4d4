/* Lowers conditions to basic blocks. */
#include "lowering.h"

static guint get_block_index(const struct basic_block *block)
{
    return block ? block->index : NO_BLOCK;
}

struct basic_block *lowering_create_block(struct lowering_context *lowering,
                                          const struct basic_block *first,
                                          const struct basic_block *second)
{
    struct function *function = lowering->function;
    struct control_flow_block edges = {{get_block_index(first), get_block_index(second)}};
    struct basic_block *block =
        PROGRAM_NEW(lowering->program, struct basic_block, function->blocks->len,
                    .preceding_call_count = function->calls->len);
    g_ptr_array_add(function->blocks, block);
    g_array_append_val(function->control_flow.blocks, edges);
    return block;
}

const struct basic_block *lowering_join_blocks(struct lowering_context *lowering,
                                               const struct basic_block *first,
                                               const struct basic_block *second)
{
    return first && second ? lowering_create_block(lowering, first, second) : first ?: second;
}

const struct basic_block *lowering_create_conditional_block(struct lowering_context *lowering,
                                                            const struct basic_block *from,
                                                            const struct flow_node *tested_node,
                                                            unsigned outcomes, int64_t constant)
{
    if (!from)
        return nullptr;
    struct basic_block *block = lowering_create_block(lowering, from, nullptr);
    block->tested_node = tested_node;
    block->outcomes = outcomes;
    block->constant = constant;
    return block;
}

static struct branches create_branches(struct lowering_context *lowering,
                                       const struct flow_node *tested_node, unsigned outcomes,
                                       int64_t constant)
{
    return (struct branches){lowering_create_conditional_block(lowering, lowering->block,
                                                               tested_node, outcomes, constant),
                             lowering_create_conditional_block(lowering, lowering->block,
                                                               tested_node, OUTCOME_ANY & ~outcomes,
                                                               constant)};
}

static struct branches swap_branches(struct branches branches)
{
    return (struct branches){branches.if_false, branches.if_true};
}

/* Returns 0 if `kind` is not a comparison. */
static unsigned get_outcomes(enum CXBinaryOperatorKind kind)
{
    static const unsigned outcomes[CXBinaryOperator_Last + 1] = {
        [CXBinaryOperator_LT] = OUTCOME_LESS,
        [CXBinaryOperator_LE] = OUTCOME_LESS | OUTCOME_EQUAL,
        [CXBinaryOperator_GT] = OUTCOME_GREATER,
        [CXBinaryOperator_GE] = OUTCOME_GREATER | OUTCOME_EQUAL,
        [CXBinaryOperator_EQ] = OUTCOME_EQUAL,
        [CXBinaryOperator_NE] = OUTCOME_LESS | OUTCOME_GREATER,
    };
    return outcomes[kind];
}

static unsigned mirror_outcomes(unsigned outcomes)
{
    return (outcomes & OUTCOME_EQUAL) | (outcomes & OUTCOME_LESS ? OUTCOME_GREATER : 0) |
           (outcomes & OUTCOME_GREATER ? OUTCOME_LESS : 0);
}

static struct branches lower_comparison(struct lowering_context *lowering, const GArray *operands,
                                        unsigned outcomes)
{
    const struct flow_node *left = lower_expression(lowering, CHILD(operands, 0));
    const struct flow_node *right = lower_expression(lowering, CHILD(operands, 1));
    if (flow_node_is_integer(right))
        return create_branches(lowering, left, outcomes, right->constant);
    if (flow_node_is_integer(left))
        return create_branches(lowering, right, mirror_outcomes(outcomes), left->constant);
    return create_branches(lowering, nullptr, outcomes, 0);
}

/* a || b is !(!a && !b). */
static struct branches lower_logical_operator(struct lowering_context *lowering,
                                              const GArray *operands, bool is_or)
{
    struct branches left = lower_condition(lowering, CHILD(operands, 0));
    left = is_or ? swap_branches(left) : left;
    lowering->block = left.if_true;
    struct branches right = lower_condition(lowering, CHILD(operands, 1));
    right = is_or ? swap_branches(right) : right;
    struct branches conjunction = {right.if_true,
                                   lowering_join_blocks(lowering, left.if_false, right.if_false)};
    return is_or ? swap_branches(conjunction) : conjunction;
}

struct branches lower_condition(struct lowering_context *lowering, CXCursor cursor)
{
    if (!lowering_check_depth(lowering))
        return (struct branches){};
    CXCursor stripped = syntax_strip_casts(cursor);
    if (clang_getCursorUnaryOperatorKind(stripped) == CXUnaryOperator_LNot)
        return swap_branches(lower_condition(lowering, syntax_get_last_expression(stripped)));
    if (stripped.kind == CXCursor_BinaryOperator) {
        g_autoptr(GArray) operands = syntax_get_children(stripped);
        enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(stripped);
        if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr)
            return lower_logical_operator(lowering, operands, kind == CXBinaryOperator_LOr);
        if (get_outcomes(kind))
            return lower_comparison(lowering, operands, get_outcomes(kind));
    }
    return create_branches(lowering, lower_expression(lowering, stripped),
                           OUTCOME_LESS | OUTCOME_GREATER, 0);
}

/* Clang's constant evaluator also handles arithmetic, casts and built-in functions. */
static struct branches lower_folded_condition(struct lowering_context *lowering, CXCursor cursor)
{
    struct branches branches = lower_condition(lowering, cursor);
    int64_t constant;
    if (!syntax_evaluate_integer(cursor, &constant))
        return branches;
    const struct basic_block *taken =
        lowering_join_blocks(lowering, branches.if_true, branches.if_false);
    return constant ? (struct branches){taken, nullptr} : (struct branches){nullptr, taken};
}

static const struct basic_block *lower_branch(struct lowering_context *lowering,
                                              const struct basic_block *start, CXCursor cursor,
                                              struct flow_node *result)
{
    lowering->block = start;
    lowering_add_copy(lowering, lower_statement(lowering, cursor), result);
    return lowering->block;
}

struct flow_node *lower_conditional(struct lowering_context *lowering, CXCursor cursor)
{
    g_autoptr(GArray) children = syntax_get_children(cursor);
    struct branches branches = lower_folded_condition(lowering, CHILD(children, 0));
    struct flow_node *result = cursor.kind == CXCursor_IfStmt
                                   ? nullptr
                                   : program_create_node(lowering->program, lowering->function);
    branches.if_true = lower_branch(lowering, branches.if_true, CHILD(children, 1), result);
    if (children->len > 2)
        branches.if_false = lower_branch(lowering, branches.if_false, CHILD(children, 2), result);
    lowering->block = lowering_join_blocks(lowering, branches.if_true, branches.if_false);
    return result;
}
