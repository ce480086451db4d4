/* Lowers an expression to the flow node of its value. */
#include "lowering.h"

static struct flow_node *create_union_node(struct lowering_context *lowering,
                                           struct flow_node *first, struct flow_node *second)
{
    if (first == second)
        return first;
    struct flow_node *union_node = program_create_node(lowering->program, lowering->function);
    lowering_add_copy(lowering, first, union_node);
    lowering_add_copy(lowering, second, union_node);
    return union_node;
}

static struct flow_node *lower_constant(struct lowering_context *lowering, CXCursor cursor)
{
    int64_t constant;
    return syntax_evaluate_integer(cursor, &constant)
               ? program_get_constant(lowering->program, constant)
               : nullptr;
}

/* A nested struct belongs to the object of `base`, unless its field has `is_separate_object`. */
struct flow_node *lowering_add_load(struct lowering_context *lowering, struct flow_node *base,
                                    CXCursor declaration)
{
    struct flow_node *member = program_create_node(lowering->program, lowering->function);
    member->base = base ?: program_create_node(lowering->program, nullptr);
    member->field = lowering_get_field(lowering, declaration);
    points_to_add_use(lowering->program, member->base,
                      (struct use){USE_LOAD, member->field, member});
    if (type_get_element_type(syntax_get_type(declaration)).kind == CXType_Record &&
        !member->field->is_separate_object)
        lowering_add_copy(lowering, base, member);
    return member;
}

static struct flow_node *lower_member(struct lowering_context *lowering, CXCursor cursor)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    struct flow_node *base = lower_expression(lowering, syntax_get_first_child(cursor));
    return declaration.kind == CXCursor_FieldDecl ? lowering_add_load(lowering, base, declaration)
                                                  : base;
}

static struct flow_node *lower_element(struct lowering_context *lowering, CXCursor cursor,
                                       bool is_address_taken)
{
    CXCursor name = syntax_strip_casts(syntax_get_first_child(cursor));
    struct flow_node *array = lower_expression(lowering, name);
    struct flow_node *index = lower_expression(lowering, syntax_get_last_expression(cursor));
    if (is_address_taken || !flow_node_is_integer(index) || name.kind != CXCursor_DeclRefExpr)
        return array;
    return lowering_get_element(lowering, syntax_get_type(name), array, index->constant);
}

/* Lowers a variable or a member as an lvalue, even if its value is constant. */
static struct flow_node *lower_lvalue(struct lowering_context *lowering, CXCursor cursor)
{
    if (cursor.kind == CXCursor_ParenExpr)
        return lower_lvalue(lowering, syntax_get_last_expression(cursor));
    if (cursor.kind == CXCursor_DeclRefExpr)
        return lowering_get_node(lowering, clang_getCursorReferenced(cursor));
    return (cursor.kind == CXCursor_MemberRefExpr ? lower_member : lower_expression)(lowering,
                                                                                     cursor);
}

static struct flow_node *lower_named_value(struct lowering_context *lowering, CXCursor cursor)
{
    int64_t constant;
    return syntax_evaluate_named_constant(cursor, &constant)
               ? program_get_constant(lowering->program, constant)
               : lower_lvalue(lowering, cursor);
}

/* A variable whose address is taken may change at any time. */
static struct flow_node *lower_address(struct lowering_context *lowering, CXCursor operand)
{
    if (operand.kind == CXCursor_ArraySubscriptExpr)
        return lower_element(lowering, operand, true);
    struct flow_node *value = lower_lvalue(lowering, operand);
    if (value && syntax_strip_casts(operand).kind == CXCursor_DeclRefExpr)
        value->owner = nullptr;
    return value;
}

static bool is_increment_or_decrement(enum CXUnaryOperatorKind kind)
{
    return kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec ||
           kind == CXUnaryOperator_PreInc || kind == CXUnaryOperator_PreDec;
}

static struct flow_node *lower_unary(struct lowering_context *lowering, CXCursor cursor)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    CXCursor operand = syntax_get_last_expression(cursor);
    if (kind == CXUnaryOperator_AddrOf)
        return lower_address(lowering, operand);
    struct flow_node *value = lower_expression(lowering, operand);
    if (is_increment_or_decrement(kind))
        lowering_add_assignment(lowering, operand, value, nullptr);
    else if (kind != CXUnaryOperator_Deref && kind != CXUnaryOperator_Extension)
        return flow_node_is_integer(value) ? lower_constant(lowering, cursor) : nullptr;
    return value;
}

static bool is_byte_pointer(CXType type)
{
    return type.kind == CXType_Pointer && clang_Type_getSizeOf(clang_getPointeeType(type)) <= 1;
}

/*
 * Bitwise OR preserves flags, and pointer arithmetic preserves the pointee. Other results are
 * unknown.
 */
static struct flow_node *lower_arithmetic(struct lowering_context *lowering, CXCursor cursor,
                                          enum CXBinaryOperatorKind kind, const GArray *operands)
{
    struct flow_node *left = lower_expression(lowering, CHILD(operands, 0));
    struct flow_node *right = lower_expression(lowering, CHILD(operands, 1));
    if (kind == CXBinaryOperator_Comma)
        return right;
    if (flow_node_is_integer(left) && flow_node_is_integer(right) &&
        CHILD(operands, 0).kind != CXCursor_BinaryOperator)
        return lower_constant(lowering, cursor);
    if (kind != CXBinaryOperator_Or && syntax_get_type(cursor).kind != CXType_Pointer)
        return nullptr;
    struct flow_node *result =
        create_union_node(lowering, create_union_node(lowering, left, right), nullptr);
    /* container_of converts a member's address to that of a struct that may be another object. */
    if (result && kind == CXBinaryOperator_Sub && is_byte_pointer(syntax_get_type(cursor)))
        lowering_add_copy(lowering, lowering->program->unknown_pointer, result);
    return result;
}

static struct flow_node *lower_binary(struct lowering_context *lowering, CXCursor cursor)
{
    g_autoptr(GArray) operands = syntax_get_children(cursor);
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr) {
        struct branches branches = lower_condition(lowering, cursor);
        lowering->block = lowering_join_blocks(lowering, branches.if_true, branches.if_false);
        return nullptr;
    }
    if (kind != CXBinaryOperator_Assign)
        return lower_arithmetic(lowering, cursor, kind, operands);
    struct flow_node *value = lower_expression(lowering, CHILD(operands, 1));
    struct flow_node *target = lower_expression(lowering, CHILD(operands, 0));
    lowering_add_assignment(lowering, CHILD(operands, 0), target, value);
    lowering_add_alias(lowering, CHILD(operands, 1), value, target);
    return value;
}

static struct flow_node *lower_compound_assignment(struct lowering_context *lowering,
                                                   CXCursor cursor)
{
    struct flow_node *value = lower_expression(lowering, syntax_get_last_expression(cursor));
    struct flow_node *target = lower_expression(lowering, syntax_get_first_child(cursor));
    lowering_add_assignment(lowering, syntax_get_first_child(cursor), target,
                            create_union_node(lowering, value, nullptr));
    return target;
}

/* The four children of `a ?: b` are a, a, a and b. */
static bool is_repeated_operand(const GArray *children, guint index)
{
    return children->len == 4 && (index == 1 || index == 2) &&
           clang_equalRanges(clang_getCursorExtent(CHILD(children, 0)),
                             clang_getCursorExtent(CHILD(children, index)));
}

/* Implicit casts, and expressions without a cursor kind: a ?: b, va_arg, atomics. */
static struct flow_node *lower_operands(struct lowering_context *lowering, CXCursor cursor)
{
    g_autoptr(GArray) children = syntax_get_children(cursor);
    struct flow_node *value = nullptr;
    for (guint i = 0; i < children->len; i++) {
        if (is_repeated_operand(children, i))
            continue;
        struct flow_node *child = lower_statement(lowering, CHILD(children, i));
        value = i ? create_union_node(lowering, value, child) : child;
    }
    return value;
}

static struct flow_node *lower_by_kind(struct lowering_context *lowering, CXCursor cursor)
{
    switch (cursor.kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_MemberRefExpr:
        return lower_named_value(lowering, cursor);
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_IntegerLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_UnaryExpr: /* sizeof, whose operand is not evaluated */
        return lower_constant(lowering, cursor);
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return lower_expression(lowering, syntax_get_last_expression(cursor));
    case CXCursor_ArraySubscriptExpr:
        return lower_element(lowering, cursor, false);
    case CXCursor_UnaryOperator:
        return lower_unary(lowering, cursor);
    case CXCursor_BinaryOperator:
        return lower_binary(lowering, cursor);
    case CXCursor_CompoundAssignOperator:
        return lower_compound_assignment(lowering, cursor);
    case CXCursor_ConditionalOperator:
        return lower_conditional(lowering, cursor);
    case CXCursor_CallExpr:
        return lower_call_site(lowering, cursor);
    case CXCursor_InitListExpr:
        return lower_initializer(lowering, cursor, nullptr);
    default:
        return clang_isExpression(cursor.kind) ? lower_operands(lowering, cursor) : nullptr;
    }
}

struct flow_node *lower_expression(struct lowering_context *lowering, CXCursor cursor)
{
    if (!lowering_check_depth(lowering))
        return nullptr;
    struct flow_node *value = lower_by_kind(lowering, cursor);
    return syntax_get_type(cursor).kind == CXType_NullPtr
               ? program_get_constant(lowering->program, 0)
               : value;
}
