/* Lowers an initializer list, computing the byte offset of each of its values. */
#include "literal_data.h"
#include "lowering.h"

#include <stdckdint.h>

/* The position after which the next entry needs a designator: NO_POSITION + 1 is negative too. */
constexpr int64_t NO_POSITION = INT32_MIN;

struct subobject {
    CXType type;
    int64_t offset;
    int64_t position; /* index among the aggregate's fields or elements */
    bool is_bit_field;
    bool is_unresolved; /* the designator or position matches no subobject */
};

static struct subobject get_field_subobject(CXType record, CXCursor field, int64_t position)
{
    int64_t bits = cursors_get_field_offset(record, field);
    return (struct subobject){cursors_get_underlying_type(clang_getCursorType(field)),
                              bits / CHAR_BIT, position, clang_Cursor_isBitField(field), bits < 0};
}

static struct subobject get_subobject_at(CXType aggregate, int64_t position)
{
    struct type type = cursors_convert_type(aggregate);
    if (type.kind == TYPE_ARRAY) {
        struct subobject subobject = {cursors_get_underlying_type(clang_getElementType(aggregate)),
                                      .position = position};
        subobject.is_unresolved = position < 0 ||
                                  ckd_mul(&subobject.offset, position, type.stride) ||
                                  subobject.offset >= type.size;
        return subobject;
    }
    if (type.kind != TYPE_RECORD)
        return (struct subobject){aggregate, .is_unresolved = position != 0};
    g_autoptr(GArray) fields = type_get_fields(aggregate);
    if (position < 0 || position >= fields->len)
        return (struct subobject){.is_unresolved = true};
    return get_field_subobject(aggregate, CHILD(fields, position), position);
}

static struct subobject get_designated_subobject(CXType aggregate, CXCursor designator)
{
    if (designator.kind != CXCursor_MemberRef) {
        int64_t index;
        bool is_index = cursors_convert_type(aggregate).kind == TYPE_ARRAY &&
                        syntax_evaluate_integer(designator, &index);
        return is_index ? get_subobject_at(aggregate, index)
                        : (struct subobject){.is_unresolved = true};
    }
    CXCursor field = clang_getCursorReferenced(designator);
    g_autoptr(GArray) fields = type_get_fields(aggregate);
    for (guint i = 0; i < fields->len; i++)
        if (clang_equalCursors(CHILD(fields, i), field))
            return get_field_subobject(aggregate, field, i);
    if (aggregate.kind != CXType_Record)
        return (struct subobject){.is_unresolved = true};
    return get_field_subobject(aggregate, field, NO_POSITION); /* a field of an anonymous member */
}

/* Replaces `*entry` by its value. The entry after a chain of designators needs a designator too. */
static struct subobject follow_designators(CXType aggregate, CXCursor *entry)
{
    g_autoptr(GArray) children = syntax_get_children(*entry);
    struct subobject subobject = {aggregate};
    for (guint i = 0; i + 1 < children->len; i++) {
        struct subobject inner = get_designated_subobject(subobject.type, CHILD(children, i));
        subobject = (struct subobject){inner.type, subobject.offset + inner.offset,
                                       i ? NO_POSITION : inner.position, inner.is_bit_field,
                                       subobject.is_unresolved || inner.is_unresolved};
    }
    *entry = CHILD(children, children->len - 1);
    return subobject;
}

static void add_value(struct ir_program *program, struct node *list, struct subobject subobject,
                      struct node *value)
{
    struct node *node = ir_node_new(program, subobject.is_bit_field ? NODE_OPAQUE : NODE_CAST);
    node->site = (struct source_site){.file = value->site.file, .line = value->site.line};
    node->type = cursors_convert_type(subobject.type);
    node->offset = subobject.offset;
    ir_node_add_child(node, value);
    ir_node_add_child(list, node);
    bool lacks_braces = ir_type_is_aggregate(node->type) && value->type.kind != node->type.kind;
    if (subobject.is_unresolved || lacks_braces)
        list->kind = NODE_OPAQUE;
}

/* Adds one value for each byte, starting at `subobject`. Returns the last subobject initialized. */
static struct subobject add_embedded_bytes(struct ir_lowering_context *context, struct node *list,
                                           CXType aggregate, struct subobject subobject,
                                           CXCursor entry)
{
    g_autoptr(GString) bytes = literal_data_read_embed(entry, context->arguments);
    if (!bytes)
        list->kind = NODE_OPAQUE;
    for (size_t i = 0; bytes && i < bytes->len; i++) {
        struct node *byte = cursors_create_node(context->program, entry, NODE_INTEGER);
        byte->integer = (unsigned char)bytes->str[i];
        subobject = i ? get_subobject_at(aggregate, subobject.position + 1) : subobject;
        add_value(context->program, list, subobject, byte);
    }
    return subobject;
}

/* As in char text[] = {"abc"}, which is also how clang represents a lone #embed. */
static bool is_braced_string(CXType aggregate, const GArray *entries)
{
    return entries->len == 1 &&
           syntax_strip_casts(CHILD(entries, 0)).kind == CXCursor_StringLiteral &&
           type_is_array(aggregate) && type_is_array(syntax_get_type(CHILD(entries, 0))) &&
           !type_is_array(clang_getElementType(aggregate)) &&
           clang_getElementType(aggregate).kind != CXType_Record;
}

/* {0} clears an object of any type. */
static bool is_single_zero(const GArray *entries)
{
    int64_t value;
    return entries->len == 1 && CHILD(entries, 0).kind == CXCursor_IntegerLiteral &&
           syntax_evaluate_integer(CHILD(entries, 0), &value) && !value;
}

struct node *ir_lower_initializer_list(struct ir_lowering_context *context, CXCursor cursor)
{
    CXType aggregate = cursors_get_underlying_type(clang_getCursorType(cursor));
    g_autoptr(GArray) entries = syntax_get_children(cursor);
    if (is_braced_string(aggregate, entries))
        return ir_lower_node(context, CHILD(entries, 0));
    struct node *list = cursors_create_node(context->program, cursor, NODE_INITIALIZER_LIST);
    struct subobject subobject = {.position = -1};
    for (guint i = 0; i < entries->len && !is_single_zero(entries); i++) {
        CXCursor entry = CHILD(entries, i);
        subobject = syntax_is_designated(entry)
                        ? follow_designators(aggregate, &entry)
                        : get_subobject_at(aggregate, subobject.position + 1);
        if (literal_data_is_embed(entry))
            subobject = add_embedded_bytes(context, list, aggregate, subobject, entry);
        else
            add_value(context->program, list, subobject, ir_lower_node(context, entry));
    }
    return list;
}
