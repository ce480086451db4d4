/* Lowers statements and expressions. */
#include "analyzer/frontends/c/threads.h"
#include "for_clauses.h"
#include "lowering.h"

/* Returns the children of `cursor`, except type references, labels and attributes. */
static GArray *get_operands(CXCursor cursor)
{
    GArray *cursors = syntax_get_children(cursor);
    for (guint i = cursors->len; i-- > 0;) {
        enum CXCursorKind kind = CHILD(cursors, i).kind;
        if (clang_isReference(kind) || clang_isAttribute(kind))
            g_array_remove_index(cursors, i);
    }
    return cursors;
}

struct node *ir_lower_with_children(struct ir_lowering_context *context, CXCursor cursor,
                                    enum node_kind kind)
{
    struct node *node = cursors_create_node(context->program, cursor, kind);
    g_autoptr(GArray) operands = get_operands(cursor);
    for (guint i = 0; i < operands->len; i++)
        ir_node_add_child(node, ir_lower_node(context, CHILD(operands, i)));
    return node;
}

static struct node *lower_last_operand(struct ir_lowering_context *context, CXCursor cursor)
{
    g_autoptr(GArray) operands = get_operands(cursor);
    return ir_lower_node(context, CHILD(operands, operands->len - 1));
}

static struct node *wrap_last_operand(struct ir_lowering_context *context, CXCursor cursor,
                                      enum node_kind kind)
{
    struct node *node = cursors_create_node(context->program, cursor, kind);
    ir_node_add_child(node, lower_last_operand(context, cursor));
    return node;
}

static struct node *lower_cast(struct ir_lowering_context *context, CXCursor cursor)
{
    return wrap_last_operand(context, cursor, NODE_CAST);
}

static struct node *lower_compound_literal(struct ir_lowering_context *context, CXCursor cursor)
{
    return wrap_last_operand(context, cursor, NODE_COMPOUND_LITERAL);
}

/* The operand of sizeof or _Countof does not run, so it is not lowered. */
static struct node *lower_constant(struct ir_lowering_context *context, CXCursor cursor)
{
    struct node *node = cursors_create_node(context->program, cursor, NODE_OPAQUE);
    cursors_fold_constant(cursor, node);
    return node;
}

static struct node *lower_nullptr(struct ir_lowering_context *context, CXCursor cursor)
{
    return cursors_create_node(context->program, cursor, NODE_INTEGER);
}

static bool is_va_list(CXCursor cursor)
{
    g_autofree char *name = libclang_steal_string(clang_getTypeSpelling(syntax_get_type(cursor)));
    return g_str_has_prefix(name, "struct __va_list");
}

static struct node *lower_conversion(struct ir_lowering_context *context, CXCursor cursor,
                                     CXCursor operand)
{
    struct node *node = cursors_create_node(context->program, cursor, NODE_CAST);
    int64_t constant;
    if (node->type.kind != TYPE_POINTER && syntax_evaluate_named_constant(operand, &constant) &&
        cursors_fold_constant(cursor, node))
        return node;
    ir_node_add_child(node, ir_lower_node(context, operand));
    return node;
}

/* Most of these are implicit conversions, which cover just the text of their operand. */
static struct node *lower_unexposed(struct ir_lowering_context *context, CXCursor cursor)
{
    g_autoptr(GArray) operands = get_operands(cursor);
    if (!operands->len)
        return lower_constant(context, cursor);
    CXCursor operand = CHILD(operands, 0);
    if (operands->len > 1)
        return ir_lower_with_children(context, cursor, NODE_OPAQUE);
    if (clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(operand)))
        return lower_conversion(context, cursor, operand);
    return ir_lower_with_children(context, cursor, is_va_list(operand) ? NODE_VA_ARG : NODE_OPAQUE);
}

struct operator_lowering {
    enum node_kind kind;
    enum operation operation;
};

static struct node *lower_operator(struct ir_lowering_context *context, CXCursor cursor,
                                   struct operator_lowering result)
{
    struct node *node = ir_lower_with_children(context, cursor, result.kind);
    node->operation = result.operation;
    return node;
}

#define ARITHMETIC(name, operation)                                                                \
    [CXBinaryOperator_##name] = {NODE_BINARY, operation},                                          \
    [CXBinaryOperator_##name##Assign] = {NODE_UPDATE, operation}

static struct node *lower_binary(struct ir_lowering_context *context, CXCursor cursor)
{
    static const struct operator_lowering operators[CXBinaryOperator_Last + 1] = {
        ARITHMETIC(Add, OPERATION_ADD),
        ARITHMETIC(Sub, OPERATION_SUBTRACT),
        ARITHMETIC(Mul, OPERATION_MULTIPLY),
        ARITHMETIC(Div, OPERATION_DIVIDE),
        ARITHMETIC(Rem, OPERATION_REMAINDER),
        ARITHMETIC(Shl, OPERATION_SHIFT_LEFT),
        ARITHMETIC(Shr, OPERATION_SHIFT_RIGHT),
        ARITHMETIC(And, OPERATION_BIT_AND),
        ARITHMETIC(Or, OPERATION_BIT_OR),
        ARITHMETIC(Xor, OPERATION_BIT_XOR),
        [CXBinaryOperator_LT] = {NODE_BINARY, OPERATION_LESS},
        [CXBinaryOperator_LE] = {NODE_BINARY, OPERATION_LESS_EQUAL},
        [CXBinaryOperator_GT] = {NODE_BINARY, OPERATION_GREATER},
        [CXBinaryOperator_GE] = {NODE_BINARY, OPERATION_GREATER_EQUAL},
        [CXBinaryOperator_EQ] = {NODE_BINARY, OPERATION_EQUAL},
        [CXBinaryOperator_NE] = {NODE_BINARY, OPERATION_NOT_EQUAL},
        [CXBinaryOperator_LAnd] = {NODE_LOGICAL, OPERATION_AND},
        [CXBinaryOperator_LOr] = {NODE_LOGICAL, OPERATION_OR},
        [CXBinaryOperator_Comma] = {NODE_COMMA, OPERATION_COMMA},
        [CXBinaryOperator_Assign] = {NODE_ASSIGN},
    };
    return lower_operator(context, cursor, operators[clang_getCursorBinaryOperatorKind(cursor)]);
}

static struct node *lower_unary(struct ir_lowering_context *context, CXCursor cursor)
{
    static const struct operator_lowering operators[CXUnaryOperator_Coawait + 1] = {
        [CXUnaryOperator_PostInc] = {NODE_POSTFIX, OPERATION_ADD},
        [CXUnaryOperator_PostDec] = {NODE_POSTFIX, OPERATION_SUBTRACT},
        [CXUnaryOperator_PreInc] = {NODE_UPDATE, OPERATION_ADD},
        [CXUnaryOperator_PreDec] = {NODE_UPDATE, OPERATION_SUBTRACT},
        [CXUnaryOperator_AddrOf] = {NODE_ADDRESS},
        [CXUnaryOperator_Deref] = {NODE_DEREFERENCE},
        [CXUnaryOperator_Plus] = {NODE_CAST},
        [CXUnaryOperator_Extension] = {NODE_CAST},
        [CXUnaryOperator_Minus] = {NODE_UNARY, OPERATION_SUBTRACT},
        [CXUnaryOperator_Not] = {NODE_UNARY, OPERATION_COMPLEMENT},
        [CXUnaryOperator_LNot] = {NODE_UNARY, OPERATION_NOT},
    };
    struct node *node =
        lower_operator(context, cursor, operators[clang_getCursorUnaryOperatorKind(cursor)]);
    if (node->kind == NODE_POSTFIX || node->kind == NODE_UPDATE) {
        ir_node_add_child(node, cursors_create_node(context->program, cursor, NODE_INTEGER));
        ir_node_get_last_child(node)->integer = 1;
    }
    return node;
}

static struct node *lower_member(struct ir_lowering_context *context, CXCursor cursor)
{
    CXCursor field = clang_getCursorReferenced(cursor);
    g_autoptr(GArray) operands = get_operands(cursor);
    CXType record = cursors_get_underlying_type(clang_getCursorType(CHILD(operands, 0)));
    int64_t bits = cursors_get_field_offset(
        record.kind == CXType_Record ? record : clang_getPointeeType(record), field);
    struct node *node = wrap_last_operand(
        context, cursor, clang_Cursor_isBitField(field) ? NODE_BIT_FIELD : NODE_MEMBER);
    node->integer = bits / CHAR_BIT;
    return node;
}

static struct node *lower_call(struct ir_lowering_context *context, CXCursor cursor)
{
    struct node *node = ir_lower_with_children(context, cursor, NODE_CALL);
    node->site.name = ir_node_get_callee(node) ? ir_node_get_callee(node)->name : nullptr;
    if (node->child_count > 1) {
        CXType last_type = syntax_get_type(clang_Cursor_getArgument(cursor, node->child_count - 2));
        node->output_type = cursors_convert_type(clang_getPointeeType(last_type));
    }
    return node;
}

/* Returns one bit for each enum loop_clause that the loop has, or 0 if that is unknown. */
static unsigned get_loop_clauses(struct ir_lowering_context *context, CXCursor cursor,
                                 guint operand_count)
{
    if (cursor.kind == CXCursor_WhileStmt)
        return 1 << LOOP_CONDITION | 1 << LOOP_BODY;
    if (operand_count == 1)
        return 1 << LOOP_BODY;
    if (operand_count == LOOP_CLAUSE_COUNT)
        return (1 << operand_count) - 1;
    if (!context->scanned_loops)
        context->scanned_loops = for_clauses_scan(context->definition);
    return for_clauses_find(context->scanned_loops, cursor);
}

static struct node *lower_loop(struct ir_lowering_context *context, CXCursor cursor)
{
    g_autoptr(GArray) operands = get_operands(cursor);
    unsigned clause_mask = get_loop_clauses(context, cursor, operands->len);
    if (!clause_mask)
        return ir_lower_with_children(context, cursor, NODE_OPAQUE);
    struct node *node = cursors_create_node(context->program, cursor, NODE_LOOP);
    for (guint clause = 0, operand_index = 0; clause < LOOP_CLAUSE_COUNT; clause++)
        ir_node_add_child(node, clause_mask & 1 << clause && operand_index < operands->len
                                    ? ir_lower_node(context, CHILD(operands, operand_index++))
                                    : ir_node_new(context->program, NODE_EMPTY));
    return node;
}

static struct node *lower_do(struct ir_lowering_context *context, CXCursor cursor)
{
    struct node *source_order = ir_lower_with_children(context, cursor, NODE_EMPTY);
    struct node *node = cursors_create_node(context->program, cursor, NODE_DO);
    ir_node_add_child(node, ir_node_new(context->program, NODE_EMPTY));
    ir_node_add_child(node, source_order->children[1]);
    ir_node_add_child(node, ir_node_new(context->program, NODE_EMPTY));
    ir_node_add_child(node, source_order->children[0]);
    return node;
}

static struct node *lower_label(struct ir_lowering_context *context, CXCursor cursor)
{
    bool is_goto = cursor.kind == CXCursor_GotoStmt;
    struct node *node = ir_lower_with_children(context, cursor, is_goto ? NODE_GOTO : NODE_LABEL);
    node->site.name = cursors_intern_name(is_goto ? clang_getCursorReferenced(cursor) : cursor);
    return node;
}

static const struct {
    enum CXCursorKind cursor_kind;
    enum node_kind kind; /* used if `lower` is NULL */
    struct node *(*lower)(struct ir_lowering_context *context, CXCursor cursor);
} lowering_rules[] = {
    {CXCursor_UnexposedExpr, .lower = lower_unexposed},
    {CXCursor_DeclRefExpr, .lower = ir_lower_reference},
    {CXCursor_IntegerLiteral, .lower = lower_constant},
    {CXCursor_FloatingLiteral, .lower = lower_constant},
    {CXCursor_CharacterLiteral, .lower = lower_constant},
    {CXCursor_CXXBoolLiteralExpr, .lower = lower_constant},
    {CXCursor_CXXNullPtrLiteralExpr, .lower = lower_nullptr},
    {CXCursor_UnaryExpr, .lower = lower_constant},
    {CXCursor_StringLiteral, .lower = ir_lower_string},
    {CXCursor_ParenExpr, .lower = lower_last_operand},
    {CXCursor_CStyleCastExpr, .lower = lower_cast},
    {CXCursor_CompoundLiteralExpr, .lower = lower_compound_literal},
    {CXCursor_InitListExpr, .lower = ir_lower_initializer_list},
    {CXCursor_BinaryOperator, .lower = lower_binary},
    {CXCursor_CompoundAssignOperator, .lower = lower_binary},
    {CXCursor_UnaryOperator, .lower = lower_unary},
    {CXCursor_MemberRefExpr, .lower = lower_member},
    {CXCursor_CallExpr, .lower = lower_call},
    {CXCursor_VarDecl, .lower = ir_lower_declaration},
    {CXCursor_ForStmt, .lower = lower_loop},
    {CXCursor_WhileStmt, .lower = lower_loop},
    {CXCursor_DoStmt, .lower = lower_do},
    {CXCursor_LabelStmt, .lower = lower_label},
    {CXCursor_GotoStmt, .lower = lower_label},
    {CXCursor_ArraySubscriptExpr, NODE_INDEX},
    {CXCursor_ConditionalOperator, NODE_CONDITIONAL},
    {CXCursor_StmtExpr, NODE_STATEMENT_EXPRESSION},
    {CXCursor_CompoundStmt, NODE_BLOCK},
    {CXCursor_DeclStmt, NODE_BLOCK},
    {CXCursor_UnexposedStmt, NODE_BLOCK}, /* a statement with an attribute */
    {CXCursor_NullStmt, NODE_EMPTY},
    {CXCursor_IfStmt, NODE_IF},
    {CXCursor_SwitchStmt, NODE_SWITCH},
    {CXCursor_CaseStmt, NODE_CASE},
    {CXCursor_DefaultStmt, NODE_CASE},
    {CXCursor_BreakStmt, NODE_BREAK},
    {CXCursor_ContinueStmt, NODE_CONTINUE},
    {CXCursor_ReturnStmt, NODE_RETURN},
    {CXCursor_GCCAsmStmt, NODE_ASSEMBLY},
};

static struct node *lower_by_kind(struct ir_lowering_context *context, CXCursor cursor)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lowering_rules); i++)
        if (lowering_rules[i].cursor_kind == cursor.kind)
            return lowering_rules[i].lower
                       ? lowering_rules[i].lower(context, cursor)
                       : ir_lower_with_children(context, cursor, lowering_rules[i].kind);
    return clang_isDeclaration(cursor.kind) ? ir_node_new(context->program, NODE_EMPTY)
                                            : ir_lower_with_children(context, cursor, NODE_OPAQUE);
}

struct node *ir_lower_node(struct ir_lowering_context *context, CXCursor cursor)
{
    context->is_too_deep |= threads_is_stack_low();
    if (context->is_too_deep)
        return ir_node_new(context->program, NODE_OPAQUE);
    struct node *node = lower_by_kind(context, cursor);
    if (ir_node_has_trait(node, TRAIT_OPERATOR))
        node->type = cursors_decay_type(node->type);
    return node;
}
