#include "interpreter.h"

#include "effects.h"

enum {
    MAX_LOOP_STEPS = 1000000,
    MAX_KNOWN_LONG_LOOP_STEPS = 20000,
};

bool interpreter_exceeds_step_limit(struct interpreter *interpreter, const struct node *node,
                                    uint64_t first_step)
{
    const struct scenario *scenario = &interpreter->simulation->scenario;
    uint64_t steps = interpreter->simulation->run->step_count - first_step;
    if (node->effects & ORDER_EFFECTS)
        return steps > MAX_SCHEDULING_LOOP_STEPS;
    if (steps <= MAX_LOOP_STEPS)
        return steps > MAX_KNOWN_LONG_LOOP_STEPS &&
               g_hash_table_contains(scenario->long_loops, node);
    if (scenario->records_long_loops)
        g_hash_table_add(scenario->long_loops, (void *)node);
    return true;
}

bool interpreter_decide_condition(struct interpreter *interpreter, const struct node *node,
                                  struct value condition, bool is_true_by_default)
{
    if (value_get_truth(condition) != TRUTH_UNKNOWN)
        return value_get_truth(condition) == TRUTH_TRUE;
    struct choice_point choice_point = {CHOICE_POINT_BRANCH, 2, &node->site,
                                        ir_node_get_site(condition.origin)};
    return is_true_by_default !=
           (simulation_choose_alternative(interpreter->simulation, choice_point) != 0);
}

const struct node *interpreter_select_branch(struct interpreter *interpreter,
                                             const struct node *node, struct value condition)
{
    const struct node *then_node = node->children[1], *else_node = ir_node_get_else_branch(node);
    bool is_true_by_default = effects_estimate_branch_likelihood(then_node) >=
                              effects_estimate_branch_likelihood(else_node);
    bool is_true = interpreter_decide_condition(interpreter, node, condition, is_true_by_default);
    return is_true ? then_node : else_node;
}
