#include "syntax.h"

#include <string.h>

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData children)
{
    g_array_append_val(children, child);
    return CXChildVisit_Continue;
}

GArray *syntax_get_children(CXCursor cursor)
{
    GArray *children = g_array_sized_new(false, false, sizeof(CXCursor), 2);
    clang_visitChildren(cursor, add_child, children);
    return children;
}

static enum CXChildVisitResult select_first_child(CXCursor child, CXCursor parent,
                                                  CXClientData selected)
{
    *(CXCursor *)selected = child;
    return CXChildVisit_Break;
}

static enum CXChildVisitResult select_last_expression(CXCursor child, CXCursor parent,
                                                      CXClientData selected)
{
    if (clang_isExpression(child.kind))
        *(CXCursor *)selected = child;
    return CXChildVisit_Continue;
}

static CXCursor find_child(CXCursor cursor, CXCursorVisitor visitor)
{
    CXCursor selected = clang_getNullCursor();
    clang_visitChildren(cursor, visitor, &selected);
    return selected;
}

CXCursor syntax_get_first_child(CXCursor cursor)
{
    return find_child(cursor, select_first_child);
}

CXCursor syntax_get_last_expression(CXCursor cursor)
{
    return find_child(cursor, select_last_expression);
}

CXCursor syntax_strip_casts(CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_CStyleCastExpr ||
           cursor.kind == CXCursor_UnexposedExpr) {
        g_autoptr(GArray) children = syntax_get_children(cursor);
        if (!children->len || (cursor.kind == CXCursor_UnexposedExpr && children->len > 1))
            break;
        cursor = CHILD(children, children->len - 1);
    }
    return cursor;
}

/* Returns the kind of the result, and sets the output for that kind. */
static CXEvalResultKind evaluate_cursor(CXCursor cursor, int64_t *integer, double *real)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return CXEval_UnExposed;
    CXEvalResultKind kind = clang_EvalResult_getKind(result);
    if (kind == CXEval_Int)
        *integer = clang_EvalResult_getAsLongLong(result);
    else if (kind == CXEval_Float)
        *real = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return kind;
}

bool syntax_evaluate_integer(CXCursor cursor, int64_t *constant)
{
    /* libclang truncates wider integers. */
    return clang_Type_getSizeOf(syntax_get_type(cursor)) <= (long long)sizeof *constant &&
           evaluate_cursor(cursor, constant, &(double){}) == CXEval_Int;
}

bool syntax_evaluate_real(CXCursor cursor, double *real)
{
    return evaluate_cursor(cursor, &(int64_t){}, real) == CXEval_Float;
}

/* libclang evaluates no pointer, so this reads the initializer. */
static bool is_initialized_to_null(CXCursor variable)
{
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(variable);
    if (clang_Cursor_isNull(initializer))
        return false;
    CXCursor value = syntax_strip_casts(initializer);
    int64_t constant;
    return value.kind == CXCursor_CXXNullPtrLiteralExpr ||
           (value.kind == CXCursor_InitListExpr &&
            clang_Cursor_isNull(syntax_get_first_child(value))) ||
           (value.kind == CXCursor_IntegerLiteral && syntax_evaluate_integer(value, &constant) &&
            !constant);
}

bool syntax_evaluate_named_constant(CXCursor cursor, int64_t *constant)
{
    CXCursor root = cursor;
    while (root.kind == CXCursor_MemberRefExpr || root.kind == CXCursor_ParenExpr)
        root = syntax_get_first_child(root);
    if (root.kind != CXCursor_DeclRefExpr)
        return false;
    CXCursor declaration = clang_getCursorReferenced(root);
    if (declaration.kind == CXCursor_EnumConstantDecl)
        return syntax_evaluate_integer(cursor, constant);
    CXType type = syntax_get_type(declaration);
    if (declaration.kind != CXCursor_VarDecl || !clang_isConstQualifiedType(type) ||
        clang_isVolatileQualifiedType(type))
        return false;
    if (type.kind != CXType_Pointer)
        return syntax_evaluate_integer(cursor, constant);
    *constant = 0;
    return is_initialized_to_null(declaration);
}

char *syntax_print_declaration(CXCursor declaration, bool is_terse)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, false);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, is_terse);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, is_terse);
    char *text = libclang_steal_string(clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

/* libclang has no query for this specifier. */
bool syntax_is_constexpr(CXCursor declaration)
{
    if (!clang_isConstQualifiedType(syntax_get_type(declaration)))
        return false;
    g_autofree char *text = syntax_print_declaration(declaration, true);
    return g_regex_match_simple("(^| )constexpr ", text, G_REGEX_RAW, 0);
}

bool syntax_is_in_system_header(CXCursor cursor)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

bool syntax_is_designated(CXCursor item)
{
    return item.kind == CXCursor_UnexposedExpr && syntax_get_type(item).kind == CXType_Void;
}

char *syntax_get_name(CXCursor cursor)
{
    return libclang_steal_string(clang_getCursorSpelling(cursor));
}

CXType syntax_get_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool type_is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

bool type_is_function(CXType type)
{
    enum CXTypeKind kind =
        type.kind == CXType_Pointer ? clang_getPointeeType(type).kind : type.kind;
    return kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
}

CXType type_get_element_type(CXType type)
{
    while (type_is_array(type))
        type = clang_getArrayElementType(type);
    return type;
}

static enum CXVisitorResult add_field(CXCursor field, CXClientData fields)
{
    g_autofree char *name = syntax_get_name(field);
    if (*name || !clang_Cursor_isBitField(field))
        g_array_append_val(fields, field);
    return CXVisit_Continue;
}

GArray *type_get_fields(CXType type)
{
    GArray *fields = g_array_new(false, false, sizeof(CXCursor));
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, add_field, fields);
    return fields;
}

static guint hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean are_cursors_equal(const void *cursor, const void *other)
{
    return clang_equalCursors(*(const CXCursor *)cursor, *(const CXCursor *)other) != 0;
}

GHashTable *syntax_create_cursor_table(void)
{
    return g_hash_table_new_full(hash_cursor, are_cursors_equal, g_free, nullptr);
}
