/*
 * The state of one run of a C program, shared by the interpreter and the library models.
 *
 * Execution is concrete while values are known. A branch on an unknown value is a choice point if
 * it can affect the event loop. Otherwise both sides run with weak updates (see memory.h). A loop
 * that exceeds its step limit also runs with weak updates, until it reaches a fixpoint.
 */
#pragma once

#include "analyzer/frontends/c/threads.h"
#include "analyzer/order/loop_model.h"
#include "memory.h"

enum {
    MAX_SCHEDULING_LOOP_STEPS = 4000000, /* for a loop that schedules or reads the clock */
};

enum control_flow {
    FLOW_NEXT,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN,
    FLOW_GOTO,
};

struct call_frame {
    const struct ir_function *function;
    struct value *locals;
    struct value result;
    bool has_result;
    const struct node *jump_target;      /* the label or case of the jump in progress */
    const struct invocation *invocation; /* NULL if its arguments are not known */
};

struct recursion {
    int depth;
    int approximated_depth;
    uint64_t first_step;
};

/* Detects a loop that polls the clock. Each thread has its own. */
struct busy_wait {
    int clock_read_count; /* since the current callback or job began */
    bool is_active;       /* in a loop whose duration depends only on the clock */
};

struct c_task {
    struct task task;
    const struct node *node; /* the call that scheduled it */
    const struct ir_function *function;
    struct value arg;
};

struct interpreter {
    const struct ir_program *program;
    struct simulation *simulation;
    struct memory memory;
    struct value *statics;
    struct recursion *recursions; /* by function index */
    struct call_frame *frame;
    int depth;
    struct loop_model *loop;              /* within ls_main() */
    struct value loop_handle;             /* the ls_loop * that the program sees */
    GPtrArray *tasks;                     /* struct c_task, of all loops; id = index + 1 */
    struct busy_wait busy_wait;           /* of the current thread */
    const struct node *approximated_node; /* the loop or call being approximated, or NULL */
    int clock_number;      /* selects the virtual clock, from 1; 0 until the first read */
    bool has_loop_escaped; /* the loop was passed to another translation unit */
};

/* A function call. `function` is NULL if the callee is unknown. */
struct invocation {
    const struct node *node;
    const struct ir_function *function;
    const struct value *arguments;
    int argument_count;
};

/* Reports UNDECIDED_SHARED_DATA if a store since the last step raced with a pool job. */
static inline void interpreter_report_data_race(struct interpreter *interpreter)
{
    const struct object *raced_object = g_steal_pointer(&interpreter->memory.raced_object);
    if (raced_object)
        simulation_report_undecided(interpreter->simulation, UNDECIDED_SHARED_DATA,
                                    ir_node_get_site(raced_object->origin), nullptr);
}

/* Call before interpreting `node`. Returns false once the run has ended. */
static inline bool interpreter_count_step(struct interpreter *interpreter, const struct node *node)
{
    interpreter_report_data_race(interpreter);
    if (node->child_count && threads_is_stack_low()) /* a leaf does not recurse */
        simulation_abort_run(interpreter->simulation, UNDECIDED_TOO_MANY_STEPS, nullptr);
    return simulation_count_step(interpreter->simulation);
}

/* Whether the loop or recursive body `node` has exceeded its step limit since `first_step`. */
bool interpreter_exceeds_step_limit(struct interpreter *interpreter, const struct node *node,
                                    uint64_t first_step);

/* Whether `condition` is true. An unknown condition is a choice point. */
bool interpreter_decide_condition(struct interpreter *interpreter, const struct node *node,
                                  struct value condition, bool is_true_by_default);

/* Returns the side of a NODE_IF or NODE_CONDITIONAL to run, or NULL for an absent `else`. */
const struct node *interpreter_select_branch(struct interpreter *interpreter,
                                             const struct node *node, struct value condition);

static inline bool interpreter_is_jumping(const struct interpreter *interpreter)
{
    return interpreter->frame->jump_target;
}

static inline struct value invocation_get_argument(const struct invocation *call, int index)
{
    return index < call->argument_count ? call->arguments[index] : value_make_unknown(call->node);
}

/* evaluate.c */
struct value evaluate_expression(struct interpreter *interpreter, const struct node *node);

/* lvalues.c */
struct value evaluate_address(struct interpreter *interpreter, const struct node *node);
struct value evaluate_checked_address(struct interpreter *interpreter, const struct node *node);
struct value add_to_pointer(struct interpreter *interpreter, const struct node *node, int64_t sign);
struct value load_value(struct interpreter *interpreter, struct value pointer, struct type type);
void initialize_object(struct interpreter *interpreter, struct value pointer, struct type type,
                       const struct node *initializer);
void assign_value(struct interpreter *interpreter, struct value pointer, struct type type,
                  struct value value);

/* execute.c */
enum control_flow execute_statement(struct interpreter *interpreter, const struct node *node);

/* execute_loop.c */
enum control_flow execute_loop(struct interpreter *interpreter, const struct node *node);

/* statics.c */
void initialize_statics(struct interpreter *interpreter);

/* invoke.c */
struct value invoke_function(struct interpreter *interpreter, const struct invocation *call);

/* builtin_models.c */
struct value builtin_evaluate_va_arg(struct interpreter *interpreter, const struct node *node);
