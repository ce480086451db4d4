/* Interprets loops, and approximates those whose iteration count is unknown or too large. */
#include "effects.h"
#include "interpreter.h"

enum {
    MIN_BUSY_WAIT_CLOCK_READS = 8,
    MAX_BUSY_WAIT_INNER_STEPS = 100, /* for a loop inside a busy-wait */
};

static struct value evaluate_loop_condition(struct interpreter *interpreter,
                                            const struct node *loop)
{
    const struct node *condition = loop->children[LOOP_CONDITION];
    return condition->kind == NODE_EMPTY ? value_from_integer(1)
                                         : evaluate_expression(interpreter, condition);
}

/* Runs `loop` with weak updates to a fixpoint. Returns true if its condition is always true. */
static bool iterate_to_fixpoint(struct interpreter *interpreter, const struct node *loop)
{
    struct memory *memory = &interpreter->memory;
    struct fixpoint fixpoint = memory_begin_fixpoint(memory);
    enum truth truth = TRUTH_FALSE;
    memory->uses_weak_updates = true;
    while (memory_needs_iteration(memory, &fixpoint) && !interpreter->simulation->has_ended) {
        truth = value_get_truth(evaluate_loop_condition(interpreter, loop));
        if (truth != TRUTH_FALSE) {
            execute_statement(interpreter, loop->children[LOOP_BODY]);
            execute_statement(interpreter, loop->children[LOOP_STEP]);
        }
    }
    if (truth != TRUTH_FALSE && !interpreter->busy_wait.is_active)
        simulation_inject_delay(interpreter->simulation, CHOICE_POINT_UNKNOWN_DURATION,
                                &loop->site);
    return truth == TRUTH_TRUE;
}

/* In a pool job it does not end the run, because the loop thread continues. */
static void report_infinite_loop(struct simulation *simulation, const struct node *loop)
{
    if (simulation->thread->is_job)
        simulation_report_undecided(simulation, UNDECIDED_INFINITE_LOOP, &loop->site, nullptr);
    else
        simulation_abort_run(simulation, UNDECIDED_INFINITE_LOOP, &loop->site);
}

/* Approximates the remaining iterations of `loop`, whose count is unknown or too large. */
static enum control_flow approximate_loop(struct interpreter *interpreter, const struct node *loop,
                                          bool had_weak_updates)
{
    const struct node *outer = interpreter->approximated_node;
    interpreter->approximated_node = outer ? outer : loop;
    bool is_always_true = iterate_to_fixpoint(interpreter, loop);
    interpreter->approximated_node = outer;
    bool has_exit = loop->children[LOOP_BODY]->effects & (EFFECT_BREAKS | EFFECT_RETURNS);
    if (is_always_true && !has_exit && !had_weak_updates)
        report_infinite_loop(interpreter->simulation, loop);
    if (had_weak_updates || effects_are_contained(loop))
        return FLOW_NEXT;
    interpreter->memory.uses_weak_updates = false;
    bool returns =
        loop->effects & EFFECT_RETURNS &&
        interpreter_decide_condition(interpreter, loop, value_make_unknown(nullptr), false);
    return returns ? FLOW_RETURN : FLOW_NEXT;
}

struct loop_state {
    uint64_t first_step;
    int first_clock_read;
    int unknown_condition_count;
    bool had_weak_updates;
};

/* A loop that reads the clock terminates as time advances, so it has a higher limit. */
static bool exceeds_loop_limit(struct interpreter *interpreter, const struct node *node,
                               const struct loop_state *state)
{
    uint64_t steps = interpreter->simulation->run->step_count - state->first_step;
    if (interpreter->busy_wait.clock_read_count > state->first_clock_read)
        return steps > MAX_SCHEDULING_LOOP_STEPS;
    if (interpreter->busy_wait.is_active)
        return steps > MAX_BUSY_WAIT_INNER_STEPS;
    return interpreter_exceeds_step_limit(interpreter, node, state->first_step);
}

static enum control_flow execute_loop_body(struct interpreter *interpreter, const struct node *node,
                                           const struct loop_state *state)
{
    struct busy_wait *busy_wait = &interpreter->busy_wait;
    bool was_busy_waiting = busy_wait->is_active;
    busy_wait->is_active |=
        busy_wait->clock_read_count - state->first_clock_read > MIN_BUSY_WAIT_CLOCK_READS &&
        !(node->effects & ORDER_EFFECTS);
    enum control_flow flow = execute_statement(interpreter, node->children[LOOP_BODY]);
    busy_wait->is_active = was_busy_waiting;
    return flow;
}

enum control_flow execute_loop(struct interpreter *interpreter, const struct node *node)
{
    struct loop_state state = {interpreter->simulation->run->step_count,
                               interpreter->busy_wait.clock_read_count,
                               .had_weak_updates = interpreter->memory.uses_weak_updates};
    execute_statement(interpreter, node->children[LOOP_INIT]);
    for (bool tests_condition = node->kind == NODE_LOOP && !interpreter_is_jumping(interpreter);;
         tests_condition = true) {
        if (tests_condition && (interpreter->memory.uses_weak_updates ||
                                exceeds_loop_limit(interpreter, node, &state)))
            return approximate_loop(interpreter, node, state.had_weak_updates);
        struct value condition =
            tests_condition ? evaluate_loop_condition(interpreter, node) : value_from_integer(1);
        if (condition.kind == VALUE_UNKNOWN && !(node->effects & ORDER_EFFECTS))
            return approximate_loop(interpreter, node, state.had_weak_updates);
        bool is_true_by_default =
            condition.kind == VALUE_UNKNOWN && !state.unknown_condition_count++;
        if (interpreter->simulation->has_ended ||
            !interpreter_decide_condition(interpreter, node, condition, is_true_by_default))
            return FLOW_NEXT;
        enum control_flow flow = execute_loop_body(interpreter, node, &state);
        if (flow != FLOW_NEXT && flow != FLOW_CONTINUE)
            return flow == FLOW_BREAK ? FLOW_NEXT : flow;
        execute_statement(interpreter, node->children[LOOP_STEP]);
    }
}
