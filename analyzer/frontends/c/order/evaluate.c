/* Interprets expressions. */
#include "interpreter.h"

static struct value evaluate_operand(struct interpreter *interpreter, const struct node *node,
                                     int index)
{
    return evaluate_expression(interpreter, node->children[index]);
}

static struct value read_lvalue(struct interpreter *interpreter, const struct node *node)
{
    bool is_read = node->type.kind != TYPE_ARRAY;
    return load_value(interpreter,
                      (is_read ? evaluate_checked_address : evaluate_address)(interpreter, node),
                      node->type);
}

static struct value evaluate_integer(struct interpreter *interpreter, const struct node *node)
{
    return value_from_integer(node->integer);
}

static struct value evaluate_real(struct interpreter *interpreter, const struct node *node)
{
    return (struct value){VALUE_REAL, .real = node->real};
}

static struct value evaluate_function(struct interpreter *interpreter, const struct node *node)
{
    return (struct value){VALUE_FUNCTION, .function = node->function};
}

static struct value evaluate_address_operator(struct interpreter *interpreter,
                                              const struct node *node)
{
    return evaluate_address(interpreter, node->children[0]);
}

static struct value evaluate_cast(struct interpreter *interpreter, const struct node *node)
{
    return value_convert(evaluate_operand(interpreter, node, 0), node->type);
}

static struct value evaluate_unary(struct interpreter *interpreter, const struct node *node)
{
    struct value value = evaluate_operand(interpreter, node, 0);
    if (node->operation == OPERATION_NOT)
        return value.kind == VALUE_UNKNOWN
                   ? value
                   : value_from_integer(value_get_truth(value) == TRUTH_FALSE);
    struct value minuend = value_from_integer(node->operation == OPERATION_COMPLEMENT ? -1 : 0);
    minuend = value_convert(minuend, node->type);
    return value_convert(value_compute(OPERATION_SUBTRACT, minuend, value, node->type), node->type);
}

static struct value evaluate_binary(struct interpreter *interpreter, const struct node *node)
{
    if (node->type.kind == TYPE_POINTER)
        return add_to_pointer(interpreter, node, node->operation == OPERATION_ADD ? 1 : -1);
    struct value left = evaluate_operand(interpreter, node, 0);
    struct value right = evaluate_operand(interpreter, node, 1);
    return value_convert(value_compute(node->operation, left, right, node->children[0]->type),
                         node->type);
}

static struct value evaluate_with_weak_updates(struct interpreter *interpreter,
                                               const struct node *node)
{
    bool had_weak_updates = interpreter->memory.uses_weak_updates;
    interpreter->memory.uses_weak_updates = true;
    struct value value = evaluate_expression(interpreter, node);
    interpreter->memory.uses_weak_updates = had_weak_updates;
    return value;
}

static bool can_use_weak_updates(const struct interpreter *interpreter, struct value condition,
                                 unsigned effects)
{
    return condition.kind == VALUE_UNKNOWN && (interpreter->memory.uses_weak_updates || !effects);
}

static struct value evaluate_logical(struct interpreter *interpreter, const struct node *node)
{
    const struct type bool_type = {TYPE_BOOL};
    bool short_circuit_value = node->operation == OPERATION_OR;
    struct value left = evaluate_operand(interpreter, node, 0);
    if (can_use_weak_updates(interpreter, left, node->children[1]->effects)) {
        struct value right =
            value_convert(evaluate_with_weak_updates(interpreter, node->children[1]), bool_type);
        return value_equals(right, value_from_integer(short_circuit_value)) ? right : left;
    }
    if (interpreter_decide_condition(interpreter, node, left, !short_circuit_value) ==
        short_circuit_value)
        return value_from_integer(short_circuit_value);
    return value_convert(evaluate_operand(interpreter, node, 1), bool_type);
}

/* A conditional between functions is a choice point, because their join is not callable. */
static struct value evaluate_conditional(struct interpreter *interpreter, const struct node *node)
{
    const struct node *then_node = node->children[1], *else_node = node->children[2];
    struct value condition = evaluate_operand(interpreter, node, 0);
    bool is_function = then_node->child_count && then_node->children[0]->kind == NODE_FUNCTION;
    if (can_use_weak_updates(interpreter, condition,
                             then_node->effects | else_node->effects | is_function)) {
        struct value first = evaluate_with_weak_updates(interpreter, then_node);
        struct value joined = memory_join_values(
            &interpreter->memory, first, evaluate_with_weak_updates(interpreter, else_node));
        return joined.kind == VALUE_UNKNOWN ? condition : joined;
    }
    return evaluate_expression(interpreter,
                               interpreter_select_branch(interpreter, node, condition));
}

static struct value evaluate_comma(struct interpreter *interpreter, const struct node *node)
{
    evaluate_operand(interpreter, node, 0);
    return evaluate_operand(interpreter, node, 1);
}

static struct value evaluate_assignment(struct interpreter *interpreter, const struct node *node)
{
    struct value value = evaluate_operand(interpreter, node, 1);
    assign_value(interpreter, evaluate_checked_address(interpreter, node->children[0]),
                 node->children[0]->type, value);
    return value;
}

/* Clang has converted the right side to the type in which the two are combined. */
static struct value compute_updated_value(const struct node *node, struct value old,
                                          struct value operand)
{
    struct type left = node->children[0]->type, right = node->children[1]->type;
    enum operation operation = node->operation;
    if (left.kind == TYPE_POINTER)
        return value_add_offset(old, operand,
                                operation == OPERATION_ADD ? left.stride : -left.stride);
    struct type common =
        operation == OPERATION_SHIFT_LEFT || operation == OPERATION_SHIFT_RIGHT ? left : right;
    operand = value_convert(operand, common);
    return value_convert(value_compute(operation, value_convert(old, common), operand, common),
                         left);
}

static struct value evaluate_update(struct interpreter *interpreter, const struct node *node)
{
    struct type type = node->children[0]->type;
    struct value operand = evaluate_operand(interpreter, node, 1);
    struct value pointer = evaluate_checked_address(interpreter, node->children[0]);
    struct value old = load_value(interpreter, pointer, type);
    struct value new = compute_updated_value(node, old, operand);
    assign_value(interpreter, pointer, type, new);
    return node->kind == NODE_POSTFIX ? old : new;
}

static struct value evaluate_call(struct interpreter *interpreter, const struct node *node)
{
    struct value values[node->child_count];
    for (int i = 0; i < node->child_count; i++)
        values[i] = evaluate_operand(interpreter, node, i);
    const struct ir_function *function = value_get_function(values[0]);
    return invoke_function(interpreter,
                           &(struct invocation){node, function, values + 1, node->child_count - 1});
}

static struct value evaluate_statement_expression(struct interpreter *interpreter,
                                                  const struct node *node)
{
    const struct node *block = node->children[0];
    for (int i = 0; i < block->child_count; i++) {
        const struct node *child = block->children[i];
        if (i + 1 == block->child_count && !ir_node_has_trait(child, TRAIT_STATEMENT))
            return evaluate_expression(interpreter, child);
        if (execute_statement(interpreter, child) != FLOW_NEXT)
            simulation_abort_run(interpreter->simulation, UNDECIDED_UNSUPPORTED, &node->site);
    }
    return value_make_unknown(node);
}

static bool has_side_effects(const struct node *node)
{
    bool has_any = ir_node_has_trait(node, TRAIT_SIDE_EFFECT);
    for (int i = 0; i < node->child_count && !has_any; i++)
        has_any = has_side_effects(node->children[i]);
    return has_any;
}

/* A node without a model, such as an atomic operation, may write through its pointer operands. */
static struct value evaluate_opaque(struct interpreter *interpreter, const struct node *node)
{
    if (has_side_effects(node) || node->effects) {
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNSUPPORTED, &node->site,
                                    nullptr);
        return value_make_unknown(node);
    }
    for (int i = 0; i < node->child_count; i++)
        if (node->children[i]->type.kind == TYPE_POINTER)
            memory_escape_value(&interpreter->memory, evaluate_operand(interpreter, node, i), false,
                                node, &(struct reachability){});
    return value_make_unknown(node);
}

static struct value (*const evaluators[NODE_KIND_COUNT])(struct interpreter *,
                                                         const struct node *) = {
    [NODE_INTEGER] = evaluate_integer,
    [NODE_REAL] = evaluate_real,
    [NODE_FUNCTION] = evaluate_function,
    [NODE_VARIABLE] = read_lvalue,
    [NODE_MEMBER] = read_lvalue,
    [NODE_BIT_FIELD] = read_lvalue,
    [NODE_INDEX] = read_lvalue,
    [NODE_DEREFERENCE] = read_lvalue,
    [NODE_COMPOUND_LITERAL] = read_lvalue,
    [NODE_ADDRESS] = evaluate_address_operator,
    [NODE_CAST] = evaluate_cast,
    [NODE_UNARY] = evaluate_unary,
    [NODE_BINARY] = evaluate_binary,
    [NODE_LOGICAL] = evaluate_logical,
    [NODE_COMMA] = evaluate_comma,
    [NODE_CONDITIONAL] = evaluate_conditional,
    [NODE_ASSIGN] = evaluate_assignment,
    [NODE_UPDATE] = evaluate_update,
    [NODE_POSTFIX] = evaluate_update,
    [NODE_CALL] = evaluate_call,
    [NODE_VA_ARG] = builtin_evaluate_va_arg,
    [NODE_STATEMENT_EXPRESSION] = evaluate_statement_expression,
};

struct value evaluate_expression(struct interpreter *interpreter, const struct node *node)
{
    if (!interpreter_count_step(interpreter, node))
        return value_make_unknown(nullptr);
    return (evaluators[node->kind] ? evaluators[node->kind] : evaluate_opaque)(interpreter, node);
}
