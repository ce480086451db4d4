/* The compiler's built-in functions behind <stdckdint.h>, <stdarg.h> and unreachable(). */
#include "library.h"

#include <stdckdint.h>

constexpr int64_t VARIADIC_SLOT_BYTES = 8;

static __int128 widen_argument(const struct invocation *call, int index)
{
    int64_t bits = call->arguments[index].integer;
    bool is_signed = call->node->children[index + 1]->type.kind == TYPE_SIGNED;
    return is_signed ? (__int128)bits : (__int128)(uint64_t)bits;
}

/* Returns true if the result needs more than 128 bits; `*result` then has the low 128. */
static bool compute_exact_result(const struct invocation *call, __int128 *result)
{
    __int128 left = widen_argument(call, 0), right = widen_argument(call, 1);
    switch (call->function->model->parameter) {
    case OPERATION_ADD:
        return ckd_add(result, left, right);
    case OPERATION_SUBTRACT:
        return ckd_sub(result, left, right);
    default:
        return ckd_mul(result, left, right);
    }
}

static struct value compute_checked_result(struct interpreter *interpreter,
                                           const struct invocation *call)
{
    struct type type = call->node->output_type;
    struct value left = call->arguments[0], right = call->arguments[1];
    if (left.kind != VALUE_INTEGER || right.kind != VALUE_INTEGER || type.kind == TYPE_OTHER) {
        struct value unknown =
            value_make_unknown(value_get_origin(left) ?: value_get_origin(right));
        assign_value(interpreter, call->arguments[2], type, unknown);
        return unknown;
    }
    __int128 exact;
    bool overflows = compute_exact_result(call, &exact);
    struct value wrapped = value_convert(value_from_integer((int64_t)exact), type);
    assign_value(interpreter, call->arguments[2], type, wrapped);
    __int128 stored =
        type.kind == TYPE_SIGNED ? (__int128)wrapped.integer : (__int128)(uint64_t)wrapped.integer;
    return value_from_integer(overflows || stored != exact);
}

/* A branch on an unknown value that leads here is assumed not to be taken. */
static struct value report_unreachable(struct interpreter *interpreter,
                                       const struct invocation *call)
{
    if (!interpreter->memory.uses_weak_updates)
        simulation_abort_run(interpreter->simulation, UNDECIDED_UNREACHABLE, &call->node->site);
    return value_make_unknown(call->node);
}

/* Returns the address of the va_list that is child `index` of `node`. */
static struct value locate_va_list(struct interpreter *interpreter, const struct node *node,
                                   int index)
{
    const struct node *list = node->children[index];
    return list->type.kind == TYPE_RECORD ? evaluate_address(interpreter, list)
                                          : evaluate_expression(interpreter, list);
}

/* A va_list is modelled as a pointer into an object that has one slot for each argument. */
static struct value start_va_list(struct interpreter *interpreter, const struct invocation *call)
{
    struct memory *memory = &interpreter->memory;
    const struct invocation *caller = interpreter->frame->invocation;
    int first = caller ? caller->function->parameter_count : 0;
    int count = caller && !memory->uses_weak_updates ? MAX(caller->argument_count - first, 0) : 0;
    struct value slots =
        memory_allocate(memory, call->node, SIZE_UNKNOWN, value_make_unknown(call->node));
    for (int i = 0; i < count; i++)
        memory_store(memory, value_add_offset(slots, value_from_integer(i), VARIADIC_SLOT_BYTES),
                     VARIADIC_SLOT_BYTES, caller->arguments[first + i]);
    memory_store(memory, locate_va_list(interpreter, call->node, 1), sizeof(void *), slots);
    return value_make_unknown(call->node);
}

static struct value copy_va_list(struct interpreter *interpreter, const struct invocation *call)
{
    memory_copy(&interpreter->memory, locate_va_list(interpreter, call->node, 1),
                locate_va_list(interpreter, call->node, 2), sizeof(void *));
    return value_make_unknown(call->node);
}

struct value builtin_evaluate_va_arg(struct interpreter *interpreter, const struct node *node)
{
    struct memory *memory = &interpreter->memory;
    struct value list = locate_va_list(interpreter, node, 0);
    struct value slot = memory_load(memory, list, sizeof(void *));
    memory_store(memory, list, sizeof(void *),
                 value_add_offset(slot, value_from_integer(1), VARIADIC_SLOT_BYTES));
    return value_convert(memory_load(memory, slot, VARIADIC_SLOT_BYTES), node->type);
}

const struct function_model builtin_models[] = {
    {"__builtin_add_overflow", compute_checked_result, .parameter = OPERATION_ADD},
    {"__builtin_sub_overflow", compute_checked_result, .parameter = OPERATION_SUBTRACT},
    {"__builtin_mul_overflow", compute_checked_result, .parameter = OPERATION_MULTIPLY},
    {"__builtin_unreachable", report_unreachable},
    {"__builtin_va_start __builtin_c23_va_start", start_va_list},
    {"__builtin_va_copy", copy_va_list},
    {nullptr},
};
