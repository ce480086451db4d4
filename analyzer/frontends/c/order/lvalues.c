/* Interprets lvalues: their addresses, and the typed loads and stores through those. */
#include "interpreter.h"

void assign_value(struct interpreter *interpreter, struct value pointer, struct type type,
                  struct value value)
{
    if (ir_type_is_aggregate(type))
        memory_copy(&interpreter->memory, pointer, value, type.size);
    else
        memory_store(&interpreter->memory, pointer, type.size, value_convert(value, type));
}

/* The object has no aliases yet, so this is a strong update even under weak updates. */
static void store_initial_value(struct interpreter *interpreter, struct value pointer,
                                struct type type, struct value value)
{
    bool had_weak_updates = interpreter->memory.uses_weak_updates;
    interpreter->memory.uses_weak_updates = false;
    if (type.kind == TYPE_ARRAY && value.kind == VALUE_POINTER && value.object->text)
        type.size = MIN(type.size, value.object->size);
    assign_value(interpreter, pointer, type, value);
    interpreter->memory.uses_weak_updates = had_weak_updates;
}

/* The object at `pointer` must be zero-filled. */
void initialize_object(struct interpreter *interpreter, struct value pointer, struct type type,
                       const struct node *initializer)
{
    if (initializer->kind == NODE_CAST && initializer->children[0]->kind == NODE_INITIALIZER_LIST)
        initializer = initializer->children[0];
    if (initializer->kind != NODE_INITIALIZER_LIST) {
        store_initial_value(interpreter, pointer, type,
                            evaluate_expression(interpreter, initializer));
        return;
    }
    for (int i = 0; i < initializer->child_count; i++) {
        const struct node *child = initializer->children[i];
        initialize_object(interpreter,
                          value_add_offset(pointer, value_from_integer(child->offset), 1),
                          child->type, child);
    }
}

static struct value get_variable_address(struct interpreter *interpreter,
                                         const struct variable *variable)
{
    if (variable->is_static)
        return interpreter->statics[variable->slot];
    struct value *local = &interpreter->frame->locals[variable->slot];
    if (local->kind == VALUE_UNKNOWN) { /* a jump skipped its declaration */
        const struct node *declaration = variable->declaration;
        *local = memory_allocate(&interpreter->memory, declaration, declaration->type.size,
                                 value_make_unknown(declaration));
        local->object->serial = 0;
    }
    return *local;
}

static struct value set_pointer_bounds(struct value pointer, int64_t size)
{
    if (pointer.kind == VALUE_POINTER && pointer.integer >= 0 && pointer.integer < SIZE_UNKNOWN) {
        pointer.low = (int32_t)pointer.integer;
        pointer.high = (int32_t)MIN(pointer.integer + size, SIZE_UNKNOWN);
    }
    return pointer;
}

static struct value evaluate_member_address(struct interpreter *interpreter,
                                            const struct node *node)
{
    const struct node *base = node->children[0];
    struct value record = ir_node_has_trait(base, TRAIT_LVALUE) && base->type.kind == TYPE_RECORD
                              ? evaluate_address(interpreter, base)
                              : evaluate_expression(interpreter, base);
    struct value member = value_add_offset(record, value_from_integer(node->integer), 1);
    if (node->kind == NODE_BIT_FIELD) /* shares bytes with others, so it is not tracked */
        return value_add_offset(set_pointer_bounds(member, 1), value_make_unknown(nullptr), 1);
    return set_pointer_bounds(member, node->type.size);
}

struct value add_to_pointer(struct interpreter *interpreter, const struct node *node, int64_t sign)
{
    struct value values[] = {evaluate_expression(interpreter, node->children[0]),
                             evaluate_expression(interpreter, node->children[1])};
    int pointer_index = node->children[0]->type.kind == TYPE_POINTER ? 0 : 1;
    return value_add_offset(values[pointer_index], values[!pointer_index],
                            sign * node->children[pointer_index]->type.stride);
}

struct value evaluate_address(struct interpreter *interpreter, const struct node *node)
{
    switch (node->kind) {
    case NODE_VARIABLE:
        return get_variable_address(interpreter, node->variable);
    case NODE_MEMBER:
    case NODE_BIT_FIELD:
        return evaluate_member_address(interpreter, node);
    case NODE_INDEX:
        return add_to_pointer(interpreter, node, 1);
    case NODE_DEREFERENCE:
        return evaluate_expression(interpreter, node->children[0]);
    case NODE_COMPOUND_LITERAL: {
        struct value literal =
            memory_allocate(&interpreter->memory, node, node->type.size, value_from_integer(0));
        initialize_object(interpreter, literal, node->type, node->children[0]);
        return literal;
    }
    default:
        return evaluate_expression(interpreter, node);
    }
}

struct value evaluate_checked_address(struct interpreter *interpreter, const struct node *node)
{
    struct value pointer = evaluate_address(interpreter, node);
    if (pointer.kind == VALUE_INTEGER && !interpreter->memory.uses_weak_updates)
        simulation_abort_run(interpreter->simulation, UNDECIDED_NULL_DEREFERENCE, &node->site);
    return pointer;
}

struct value load_value(struct interpreter *interpreter, struct value pointer, struct type type)
{
    if (type.kind == TYPE_ARRAY || type.kind == TYPE_FUNCTION)
        return type.kind == TYPE_ARRAY ? set_pointer_bounds(pointer, type.size) : pointer;
    if (type.kind == TYPE_RECORD) {
        struct value copy =
            memory_allocate(&interpreter->memory, nullptr, type.size, value_from_integer(0));
        store_initial_value(interpreter, copy, type, pointer);
        return copy;
    }
    struct value value = memory_load(&interpreter->memory, pointer, type.size);
    bool is_punned = (value.kind == VALUE_REAL) != (type.kind == TYPE_REAL);
    return is_punned && !value_is_zero(value) ? value_make_unknown(value_get_origin(value))
                                              : value_convert(value, type);
}
