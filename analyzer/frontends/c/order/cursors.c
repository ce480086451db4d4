#include "cursors.h"

CXType cursors_get_underlying_type(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Atomic)
        return cursors_get_underlying_type(clang_Type_getValueType(type));
    if (type.kind == CXType_Enum)
        return cursors_get_underlying_type(
            clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    return type;
}

/* The width of a _BitInt, for which libclang has no type kind; or 0 for any other type. */
static guint64 get_bit_int_width(CXType type, bool *is_unsigned)
{
    if (type.kind != CXType_Unexposed)
        return 0;
    g_autofree char *name = libclang_steal_string(clang_getTypeSpelling(type));
    const char *keyword = strstr(name, "_BitInt(");
    *is_unsigned = strstr(name, "unsigned ");
    return keyword ? g_ascii_strtoull(keyword + strlen("_BitInt("), nullptr, 10) : 0;
}

static enum type_kind classify_type(CXType type)
{
    static const enum type_kind kinds[] = {
        [CXType_Bool] = TYPE_BOOL,
        [CXType_Char_U] = TYPE_UNSIGNED,
        [CXType_UChar] = TYPE_UNSIGNED,
        [CXType_Char16] = TYPE_UNSIGNED,
        [CXType_Char32] = TYPE_UNSIGNED,
        [CXType_UShort] = TYPE_UNSIGNED,
        [CXType_UInt] = TYPE_UNSIGNED,
        [CXType_ULong] = TYPE_UNSIGNED,
        [CXType_ULongLong] = TYPE_UNSIGNED,
        [CXType_Char_S] = TYPE_SIGNED,
        [CXType_SChar] = TYPE_SIGNED,
        [CXType_WChar] = TYPE_SIGNED,
        [CXType_Short] = TYPE_SIGNED,
        [CXType_Int] = TYPE_SIGNED,
        [CXType_Long] = TYPE_SIGNED,
        [CXType_LongLong] = TYPE_SIGNED,
        [CXType_Float] = TYPE_REAL,
        [CXType_Double] = TYPE_REAL,
        [CXType_LongDouble] = TYPE_REAL,
        [CXType_Pointer] = TYPE_POINTER,
        [CXType_NullPtr] = TYPE_POINTER,
        [CXType_Record] = TYPE_RECORD,
        [CXType_FunctionNoProto] = TYPE_FUNCTION,
        [CXType_FunctionProto] = TYPE_FUNCTION,
        [CXType_ConstantArray] = TYPE_ARRAY,
        [CXType_IncompleteArray] = TYPE_ARRAY,
        [CXType_VariableArray] = TYPE_ARRAY,
    };
    bool is_unsigned;
    guint64 width = get_bit_int_width(type, &is_unsigned);
    if (width && width <= MAX_INTEGER_BITS)
        return is_unsigned ? TYPE_UNSIGNED : TYPE_SIGNED;
    return (size_t)type.kind < G_N_ELEMENTS(kinds) ? kinds[type.kind] : TYPE_OTHER;
}

static int64_t get_type_size(CXType type)
{
    if (classify_type(cursors_get_underlying_type(type)) == TYPE_OTHER)
        return 1;
    long long size = clang_Type_getSizeOf(type);
    return size < 0 ? SIZE_UNKNOWN : MIN(size, SIZE_UNKNOWN);
}

struct type cursors_convert_type(CXType type)
{
    type = cursors_get_underlying_type(type);
    enum type_kind type_kind = classify_type(type);
    CXType inner =
        type_kind == TYPE_ARRAY ? clang_getElementType(type) : clang_getPointeeType(type);
    return (struct type){type_kind, get_type_size(type), get_type_size(inner),
                         type_kind == TYPE_POINTER && clang_isConstQualifiedType(inner),
                         type_kind == TYPE_OTHER ? 0 : get_bit_int_width(type, &(bool){})};
}

const char *cursors_intern_name(CXCursor cursor)
{
    g_autofree char *name = syntax_get_name(cursor);
    return g_intern_string(name);
}

int64_t cursors_get_field_offset(CXType record, CXCursor field)
{
    const char *name = cursors_intern_name(field);
    int64_t bits = *name ? clang_Type_getOffsetOf(record, name) : -1;
    return bits >= 0 ? bits : clang_Cursor_getOffsetOfField(field);
}

bool cursors_fold_constant(CXCursor expression, struct node *node)
{
    if (syntax_evaluate_integer(expression, &node->integer))
        node->kind = NODE_INTEGER;
    else if (syntax_evaluate_real(expression, &node->real))
        node->kind = NODE_REAL;
    else
        return false;
    return true;
}

struct node *cursors_create_node(struct ir_program *program, CXCursor cursor, enum node_kind kind)
{
    struct node *node = ir_node_new(program, kind);
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, &node->site.line, nullptr,
                               nullptr);
    g_autofree char *path = libclang_steal_string(clang_getFileName(file));
    node->site.file = g_intern_string(path);
    node->type = cursors_convert_type(clang_getCursorType(cursor));
    return node;
}

struct type cursors_decay_type(struct type type)
{
    if (type.kind != TYPE_ARRAY && type.kind != TYPE_FUNCTION)
        return type;
    return (struct type){TYPE_POINTER, sizeof(void *), type.stride};
}
