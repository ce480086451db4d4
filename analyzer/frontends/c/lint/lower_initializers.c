/* Lowers the initializers of variables and compound literals. */
#include "lowering.h"

/* The position within an initializer list. */
struct initializer_state {
    struct flow_node *object;
    GArray *fields; /* of the struct, or of the array's element type */
    CXType type;
    guint next_field_index;     /* modulo `fields->len` */
    int64_t next_element_index; /* negative if unknown */
};

/*
 * Returns the innermost field that `item` designates, or the null cursor. The next item continues
 * after the outermost one.
 */
static CXCursor resolve_designators(struct lowering_context *lowering,
                                    struct initializer_state *state, CXCursor item,
                                    struct flow_node **base)
{
    g_autoptr(GArray) children = syntax_get_children(item);
    CXCursor field = clang_getNullCursor();
    if (children->len != 2 ||
        !syntax_evaluate_integer(CHILD(children, 0), &state->next_element_index))
        state->next_element_index = G_MININT64;
    for (guint i = 0; i < children->len; i++) {
        if (CHILD(children, i).kind != CXCursor_MemberRef)
            continue;
        if (!clang_Cursor_isNull(field) && lowering_get_field(lowering, field)->is_separate_object)
            *base = lowering_add_load(lowering, *base, field);
        field = clang_getCursorReferenced(CHILD(children, i));
        for (guint j = 0; j < state->fields->len; j++)
            if (clang_equalCursors(field, CHILD(state->fields, j)))
                state->next_field_index = j + 1;
    }
    return field;
}

/* The initializer of an array of structs may omit the braces of each element. */
static CXCursor consume_next_field(struct initializer_state *state, CXCursor item)
{
    bool is_record = type_get_element_type(syntax_get_type(item)).kind == CXType_Record;
    if (!state->fields->len || (type_is_array(state->type) && is_record))
        return clang_getNullCursor();
    return CHILD(state->fields, state->next_field_index++ % state->fields->len);
}

/* A row of a const table is also a separate object, which is used if the subscript is constant. */
static struct flow_node *create_row_node(struct lowering_context *lowering,
                                         struct initializer_state *state)
{
    int64_t index = state->next_element_index++;
    if (index < 0 || !clang_isConstQualifiedType(state->type) ||
        clang_getArrayElementType(state->type).kind != CXType_Record)
        return state->object;
    g_autofree char *name = lowering_format_element_key(state->object, index);
    struct flow_node *row = program_get_global(lowering->program, name);
    struct flow_node *row_and_array = program_create_node(lowering->program, nullptr);
    points_to_add(lowering->program, row, program_create_object(lowering->program));
    points_to_add_edge(lowering->program, row, row_and_array);
    points_to_add_edge(lowering->program, state->object, row_and_array);
    return row_and_array;
}

static void add_element(struct lowering_context *lowering, struct initializer_state *state,
                        struct flow_node *value)
{
    if (state->next_element_index < 0)
        lowering_add_copy(lowering, value, lowering_get_written_node(lowering, state->object));
    lowering_add_copy(
        lowering, value,
        lowering_get_element(lowering, state->type, state->object, state->next_element_index++));
}

static void lower_item(struct lowering_context *lowering, struct initializer_state *state,
                       CXCursor item)
{
    struct flow_node *base = state->object;
    CXCursor field = syntax_is_designated(item) ? resolve_designators(lowering, state, item, &base)
                                                : consume_next_field(state, item);
    CXCursor value = syntax_is_designated(item) ? syntax_get_last_expression(item) : item;
    if (!clang_Cursor_isNull(field))
        lowering_add_store(lowering, value, base, lowering_get_field(lowering, field),
                           lower_expression(lowering, value));
    else if (value.kind == CXCursor_InitListExpr)
        lower_initializer(lowering, value, create_row_node(lowering, state));
    else
        add_element(lowering, state, lower_expression(lowering, value));
}

/* All elements of an array of structs are one abstract object. */
struct flow_node *lower_initializer(struct lowering_context *lowering, CXCursor cursor,
                                    struct flow_node *object)
{
    CXType type = syntax_get_type(cursor);
    g_autoptr(GArray) fields = type_get_fields(type_get_element_type(type));
    g_autoptr(GArray) items = syntax_get_children(cursor);
    if (!items->len && type.kind != CXType_Record && !type_is_array(type)) { /* a scalar's {} */
        lowering_add_copy(lowering, program_get_constant(lowering->program, 0), object);
        return object ?: program_get_constant(lowering->program, 0);
    }
    if (!object)
        object = fields->len ? lowering_create_object_node(lowering)
                             : program_create_node(lowering->program, nullptr);
    struct initializer_state state = {object, fields, type};
    for (guint i = 0; i < items->len && lowering_check_depth(lowering); i++)
        lower_item(lowering, &state, CHILD(items, i));
    return object;
}

void lower_variable(struct lowering_context *lowering, CXCursor declaration)
{
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    if (clang_Cursor_isNull(initializer))
        return;
    struct flow_node *variable = lowering_get_node(lowering, declaration);
    if (initializer.kind == CXCursor_InitListExpr) {
        lower_initializer(lowering, initializer, variable);
        return;
    }
    struct flow_node *value = lower_expression(lowering, initializer);
    lowering_add_copy(lowering, value, variable);
    lowering_add_alias(lowering, initializer, value, variable);
}
