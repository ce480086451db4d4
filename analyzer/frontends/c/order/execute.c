/*
 * Interprets statements. Under weak updates jumps are ignored, which can only lose precision. A
 * jump to a label or a case enters each statement that contains its target, and skips the others.
 */
#include "effects.h"
#include "interpreter.h"

static enum control_flow apply_jump(const struct interpreter *interpreter, enum control_flow flow)
{
    return interpreter->memory.uses_weak_updates ? FLOW_NEXT : flow;
}

/* Enables weak updates if they cover both sides of `condition`. execute_statement() ends them. */
static bool try_weak_updates(struct interpreter *interpreter, const struct node *node,
                             struct value condition)
{
    if (condition.kind != VALUE_UNKNOWN)
        return false;
    interpreter->memory.uses_weak_updates |= effects_are_contained(node);
    return interpreter->memory.uses_weak_updates;
}

static enum control_flow execute_empty(struct interpreter *interpreter, const struct node *node)
{
    return FLOW_NEXT;
}

static enum control_flow execute_block(struct interpreter *interpreter, const struct node *node)
{
    enum control_flow flow = FLOW_NEXT;
    for (int i = 0; i < node->child_count && flow == FLOW_NEXT; i++)
        flow = execute_statement(interpreter, node->children[i]);
    return flow;
}

static enum control_flow execute_declaration(struct interpreter *interpreter,
                                             const struct node *node)
{
    struct value pointer =
        memory_allocate(&interpreter->memory, node, node->type.size,
                        node->child_count ? value_from_integer(0) : value_make_unknown(node));
    interpreter->frame->locals[node->variable->slot] = pointer;
    if (node->child_count)
        initialize_object(interpreter, pointer, node->type, node->children[0]);
    return FLOW_NEXT;
}

static enum control_flow execute_if(struct interpreter *interpreter, const struct node *node)
{
    const struct node *then_node = node->children[1], *else_node = ir_node_get_else_branch(node);
    if (interpreter_is_jumping(interpreter))
        return execute_statement(
            interpreter,
            ir_node_contains(then_node, interpreter->frame->jump_target) ? then_node : else_node);
    struct value condition = evaluate_expression(interpreter, node->children[0]);
    if (condition.kind == VALUE_UNKNOWN && !then_node->effects &&
        !(else_node && else_node->effects))
        interpreter->memory.uses_weak_updates = true; /* the condition's own effects are complete */
    if (try_weak_updates(interpreter, node, condition)) {
        execute_statement(interpreter, then_node);
        return execute_statement(interpreter, else_node);
    }
    return execute_statement(interpreter, interpreter_select_branch(interpreter, node, condition));
}

static void find_cases(const struct node *node, GPtrArray *cases)
{
    if (node->kind == NODE_CASE)
        g_ptr_array_add(cases, (void *)node);
    if (!ir_node_has_trait(node, TRAIT_STATEMENT) || node->kind == NODE_SWITCH)
        return;
    for (int i = 0; i < node->child_count; i++)
        find_cases(node->children[i], cases);
}

static const struct node *find_matching_case(struct interpreter *interpreter,
                                             const GPtrArray *cases, int64_t value)
{
    const struct node *default_case = nullptr;
    for (guint i = 0; i < cases->len; i++) {
        const struct node *case_node = cases->pdata[i];
        if (case_node->child_count == 1)
            default_case = case_node;
        else if (value >= evaluate_expression(interpreter, case_node->children[0]).integer &&
                 value <= evaluate_expression(interpreter,
                                              case_node->children[case_node->child_count - 2])
                              .integer)
            return case_node;
    }
    return default_case;
}

static const struct node *choose_case(struct interpreter *interpreter, const struct node *node,
                                      struct value value)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    find_cases(ir_node_get_last_child(node), cases);
    if (value.kind == VALUE_INTEGER)
        return find_matching_case(interpreter, cases, value.integer);
    struct choice_point choice_point = {CHOICE_POINT_BRANCH, (int)cases->len + 1, &node->site,
                                        ir_node_get_site(value_get_origin(value))};
    uint64_t alternative = simulation_choose_alternative(interpreter->simulation, choice_point);
    return alternative < cases->len ? cases->pdata[alternative] : nullptr;
}

static enum control_flow execute_switch(struct interpreter *interpreter, const struct node *node)
{
    if (!interpreter_is_jumping(interpreter)) {
        struct value value = evaluate_expression(interpreter, node->children[0]);
        if (!try_weak_updates(interpreter, node, value) &&
            !(interpreter->frame->jump_target = choose_case(interpreter, node, value)))
            return FLOW_NEXT;
    }
    enum control_flow flow = execute_statement(interpreter, ir_node_get_last_child(node));
    return flow == FLOW_BREAK ? FLOW_NEXT : flow;
}

static enum control_flow execute_label(struct interpreter *interpreter, const struct node *node)
{
    if (interpreter->frame->jump_target == node)
        interpreter->frame->jump_target = nullptr;
    return execute_statement(interpreter, ir_node_get_last_child(node));
}

static const struct node *find_label(const struct node *node, const char *name)
{
    const struct node *found = node->kind == NODE_LABEL && node->site.name == name ? node : nullptr;
    for (int i = 0; i < node->child_count && !found; i++)
        found = find_label(node->children[i], name);
    return found;
}

static enum control_flow execute_goto(struct interpreter *interpreter, const struct node *node)
{
    if (interpreter->memory.uses_weak_updates) {
        simulation_report_undecided(interpreter->simulation, UNDECIDED_UNSUPPORTED, &node->site,
                                    nullptr);
        return FLOW_NEXT;
    }
    interpreter->frame->jump_target =
        find_label(interpreter->frame->function->body, node->site.name);
    return FLOW_GOTO;
}

static enum control_flow execute_break_or_continue(struct interpreter *interpreter,
                                                   const struct node *node)
{
    return apply_jump(interpreter, node->kind == NODE_BREAK ? FLOW_BREAK : FLOW_CONTINUE);
}

static enum control_flow execute_return(struct interpreter *interpreter, const struct node *node)
{
    struct call_frame *frame = interpreter->frame;
    struct value value = node->child_count ? evaluate_expression(interpreter, node->children[0])
                                           : value_make_unknown(nullptr);
    frame->result =
        frame->has_result ? memory_join_values(&interpreter->memory, frame->result, value) : value;
    frame->has_result = true;
    return apply_jump(interpreter, FLOW_RETURN);
}

static enum control_flow execute_assembly(struct interpreter *interpreter, const struct node *node)
{
    for (int i = 0; i < node->child_count; i++)
        if (ir_node_has_trait(node->children[i], TRAIT_LVALUE))
            assign_value(interpreter, evaluate_address(interpreter, node->children[i]),
                         node->children[i]->type, value_make_unknown(node));
    return FLOW_NEXT;
}

static enum control_flow execute_expression(struct interpreter *interpreter,
                                            const struct node *node)
{
    evaluate_expression(interpreter, node);
    return FLOW_NEXT;
}

static enum control_flow (*const executors[NODE_KIND_COUNT])(struct interpreter *,
                                                             const struct node *) = {
    [NODE_EMPTY] = execute_empty,
    [NODE_BLOCK] = execute_block,
    [NODE_DECLARE] = execute_declaration,
    [NODE_IF] = execute_if,
    [NODE_LOOP] = execute_loop,
    [NODE_DO] = execute_loop,
    [NODE_SWITCH] = execute_switch,
    [NODE_CASE] = execute_label,
    [NODE_LABEL] = execute_label,
    [NODE_GOTO] = execute_goto,
    [NODE_BREAK] = execute_break_or_continue,
    [NODE_CONTINUE] = execute_break_or_continue,
    [NODE_RETURN] = execute_return,
    [NODE_ASSEMBLY] = execute_assembly,
};

enum control_flow execute_statement(struct interpreter *interpreter, const struct node *node)
{
    if (!node || (interpreter_is_jumping(interpreter) &&
                  !ir_node_contains(node, interpreter->frame->jump_target)))
        return FLOW_NEXT;
    if (!interpreter_count_step(interpreter, node))
        return FLOW_RETURN;
    bool had_weak_updates = interpreter->memory.uses_weak_updates;
    enum control_flow flow =
        (executors[node->kind] ? executors[node->kind] : execute_expression)(interpreter, node);
    if (!(node->effects & JUMP_EFFECTS))
        interpreter->memory.uses_weak_updates = had_weak_updates;
    return flow;
}
