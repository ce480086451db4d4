/* Adds the constraints for assignments, and for stores through pointers. */
#include "lowering.h"

void lowering_add_copy(struct lowering_context *lowering, struct flow_node *from,
                       struct flow_node *to)
{
    if (!to || to->is_constant || !lowering->block)
        return;
    if (to->owner)
        to->assignments =
            g_slist_prepend(to->assignments, PROGRAM_NEW(lowering->program, struct assignment, from,
                                                         lowering->block));
    points_to_add_edge(lowering->program, from, to);
}

void lowering_add_store(struct lowering_context *lowering, CXCursor cursor, struct flow_node *base,
                        struct field *field, struct flow_node *value)
{
    points_to_add_use(lowering->program, base, (struct use){USE_STORE, field, value});
    if (!value || !value->is_constant)
        points_to_add_use(lowering->program, base,
                          (struct use){USE_STORE, field, lowering->program->computed_value});
    if (field->api_callee)
        lower_store_as_call(lowering, cursor, field->api_callee, base, value);
}

struct flow_node *lowering_get_written_node(struct lowering_context *lowering,
                                            struct flow_node *pointer)
{
    return pointer->written = pointer->written ?: program_create_node(lowering->program, nullptr);
}

void lowering_add_assignment(struct lowering_context *lowering, CXCursor cursor,
                             struct flow_node *target, struct flow_node *value)
{
    if (!target || target->is_constant)
        return;
    if (target->field)
        lowering_add_store(lowering, cursor, target->base, target->field, value);
    else
        lowering_add_copy(lowering, value, target);
    if (syntax_strip_casts(cursor).kind != CXCursor_DeclRefExpr && !target->field)
        points_to_add_edge(lowering->program, value, lowering_get_written_node(lowering, target));
}

char *lowering_format_element_key(const struct flow_node *array, int64_t index)
{
    return g_strdup_printf("%p[%" G_GINT64_FORMAT "]", (const void *)array, index);
}

struct flow_node *lowering_get_element(struct lowering_context *lowering, CXType type,
                                       struct flow_node *array, int64_t index)
{
    if (!array || array->owner || !type_is_array(type))
        return array;
    g_autofree char *name = lowering_format_element_key(array, index);
    if (!type_is_function(clang_getArrayElementType(type)))
        return g_hash_table_lookup(lowering->program->globals, name) ?: array;
    struct flow_node *element = program_get_global(lowering->program, name);
    if (!element->successors) {
        points_to_add_edge(lowering->program, element, array);
        points_to_add_edge(lowering->program, lowering_get_written_node(lowering, array), element);
    }
    return element;
}

/* Structs are tracked through their fields, and strings are not tracked. */
static bool points_to_scalars(CXType type)
{
    enum CXTypeKind kind =
        type_get_element_type(type.kind == CXType_Pointer ? clang_getPointeeType(type) : type).kind;
    return (type.kind == CXType_Pointer || type_is_array(type)) &&
           (kind == CXType_Pointer || kind == CXType_Int);
}

struct flow_node *lowering_create_write_back(struct lowering_context *lowering, CXCursor cursor,
                                             struct flow_node *pointer)
{
    CXCursor stripped = syntax_strip_casts(cursor);
    if (!pointer || pointer->is_constant || !points_to_scalars(syntax_get_type(stripped)))
        return nullptr;
    struct flow_node *written = program_create_node(lowering->program, nullptr);
    if (pointer->field)
        points_to_add_use(lowering->program, pointer->base,
                          (struct use){USE_STORE, pointer->field, written});
    else
        points_to_add_edge(lowering->program, written,
                           lowering_get_written_node(lowering, pointer));
    if (!pointer->field && !pointer->owner)
        points_to_add_edge(lowering->program, written, pointer);
    return written;
}

void lowering_add_alias(struct lowering_context *lowering, CXCursor cursor,
                        struct flow_node *pointer, struct flow_node *alias)
{
    struct flow_node *written =
        alias ? lowering_create_write_back(lowering, cursor, pointer) : nullptr;
    if (written)
        points_to_add_edge(lowering->program, lowering_get_written_node(lowering, alias), written);
}
