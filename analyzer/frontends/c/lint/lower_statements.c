/* Lowers statements to basic blocks and their edges. */
#include "lowering.h"

static void add_jump(struct lowering_context *lowering, const struct basic_block **destination)
{
    *destination = lowering_join_blocks(lowering, *destination, lowering->block);
    lowering->block = nullptr;
}

static struct flow_node *lower_children(struct lowering_context *lowering, const GArray *children,
                                        guint first, guint end)
{
    struct flow_node *value = nullptr;
    for (guint i = first; i < end; i++)
        value = lower_statement(lowering, CHILD(children, i));
    return value;
}

/* libclang omits the empty clauses of a `for`, so the condition cannot be identified. */
static struct branches lower_for_clauses(struct lowering_context *lowering, const GArray *children)
{
    if (children->len == 1)
        return (struct branches){lowering->block, nullptr};
    lower_children(lowering, children, 0, children->len - 1);
    return (struct branches){
        lowering_create_conditional_block(lowering, lowering->block, nullptr, OUTCOME_ANY, 0),
        lowering_create_conditional_block(lowering, lowering->block, nullptr, OUTCOME_ANY, 0)};
}

static void lower_loop(struct lowering_context *lowering, enum CXCursorKind kind,
                       const GArray *children)
{
    struct jump_context outer = lowering->jumps;
    struct branches branches = kind == CXCursor_DoStmt ? (struct branches){lowering->block}
                               : kind == CXCursor_ForStmt
                                   ? lower_for_clauses(lowering, children)
                                   : lower_condition(lowering, CHILD(children, 0));
    lowering->jumps.break_block = lowering->jumps.continue_block = nullptr;
    lowering->block = branches.if_true;
    lower_statement(lowering, CHILD(children, kind == CXCursor_DoStmt ? 0 : children->len - 1));
    lowering->block =
        lowering_join_blocks(lowering, lowering->block, lowering->jumps.continue_block);
    if (kind == CXCursor_DoStmt)
        branches = lower_condition(lowering, CHILD(children, 1));
    lowering->block =
        lowering_join_blocks(lowering, branches.if_false, lowering->jumps.break_block);
    lowering->jumps.break_block = outer.break_block;
    lowering->jumps.continue_block = outer.continue_block;
}

static void lower_switch(struct lowering_context *lowering, const GArray *children)
{
    struct jump_context outer = lowering->jumps;
    const struct flow_node *switch_value = lower_expression(lowering, CHILD(children, 0));
    lowering->jumps =
        (struct jump_context){nullptr, outer.continue_block, lowering->block, switch_value};
    lowering->block = nullptr;
    lower_statement(lowering, CHILD(children, 1));
    add_jump(lowering, &lowering->jumps.break_block);
    lowering->block =
        lowering_join_blocks(lowering, lowering->jumps.break_block,
                             lowering->jumps.has_default ? nullptr : lowering->jumps.switch_block);
    outer.continue_block = lowering->jumps.continue_block;
    lowering->jumps = outer;
}

/* A case range has three children, and `default` has one. */
static void lower_case(struct lowering_context *lowering, const GArray *children)
{
    struct jump_context *jumps = &lowering->jumps;
    int64_t constant = 0;
    bool is_single = children->len == 2 && syntax_evaluate_integer(CHILD(children, 0), &constant);
    jumps->has_default |= children->len == 1;
    lowering->block = lowering_join_blocks(
        lowering, lowering->block,
        lowering_create_conditional_block(lowering, jumps->switch_block,
                                          is_single ? jumps->switch_value : nullptr, OUTCOME_EQUAL,
                                          constant));
    lower_statement(lowering, CHILD(children, children->len - 1));
}

static char *get_label_name(struct lowering_context *lowering, CXCursor cursor)
{
    g_autofree char *name = syntax_get_name(cursor);
    return (char *)program_intern_string(lowering->program, name);
}

static void lower_goto(struct lowering_context *lowering, char *label)
{
    const struct basic_block *predecessor = g_hash_table_lookup(lowering->goto_blocks, label);
    add_jump(lowering, &predecessor);
    g_hash_table_insert(lowering->goto_blocks, label, (void *)predecessor);
}

/*
 * A label without a predecessor is the target of a back edge, so it is linked to the entry block.
 */
static void lower_label(struct lowering_context *lowering, char *label, const GArray *children)
{
    const struct basic_block *predecessor = lowering_join_blocks(
        lowering, lowering->block, g_hash_table_lookup(lowering->goto_blocks, label));
    lowering->block = lowering_create_block(
        lowering, predecessor ?: lowering->function->blocks->pdata[0], nullptr);
    lower_children(lowering, children, 0, children->len);
}

static void lower_return(struct lowering_context *lowering, const GArray *children)
{
    points_to_add_edge(lowering->program, lower_children(lowering, children, 0, children->len),
                       lowering->function->result);
    add_jump(lowering, &lowering->return_block);
}

/* Assembly may write to any of its operands. */
static void lower_assembly(struct lowering_context *lowering, const GArray *children)
{
    for (guint i = 0; i < children->len; i++)
        lowering_add_copy(lowering, nullptr, lower_expression(lowering, CHILD(children, i)));
}

static struct flow_node *lower_compound(struct lowering_context *lowering, CXCursor cursor,
                                        const GArray *children)
{
    switch (cursor.kind) {
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
    case CXCursor_ForStmt:
        lower_loop(lowering, cursor.kind, children);
        return nullptr;
    case CXCursor_SwitchStmt:
        lower_switch(lowering, children);
        return nullptr;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        lower_case(lowering, children);
        return nullptr;
    case CXCursor_LabelStmt:
        lower_label(lowering, get_label_name(lowering, cursor), children);
        return nullptr;
    case CXCursor_ReturnStmt:
        lower_return(lowering, children);
        return nullptr;
    case CXCursor_GCCAsmStmt:
        lower_assembly(lowering, children);
        return nullptr;
    default:
        return lower_children(lowering, children, 0, children->len);
    }
}

struct flow_node *lower_statement(struct lowering_context *lowering, CXCursor cursor)
{
    if (!lowering_check_depth(lowering))
        return nullptr;
    if (clang_isExpression(cursor.kind))
        return lower_expression(lowering, cursor);
    if (cursor.kind == CXCursor_VarDecl)
        lower_variable(lowering, cursor);
    else if (cursor.kind == CXCursor_IfStmt)
        lower_conditional(lowering, cursor);
    else if (cursor.kind == CXCursor_BreakStmt)
        add_jump(lowering, &lowering->jumps.break_block);
    else if (cursor.kind == CXCursor_ContinueStmt)
        add_jump(lowering, &lowering->jumps.continue_block);
    else if (cursor.kind == CXCursor_GotoStmt)
        lower_goto(lowering, get_label_name(lowering, syntax_get_first_child(cursor)));
    else if (clang_isStatement(cursor.kind)) {
        g_autoptr(GArray) children = syntax_get_children(cursor);
        return lower_compound(lowering, cursor, children);
    }
    return nullptr;
}
