/* Mirrors the loop in runtime/. The tests compare the two on random programs. */
#include "loop_model.h"

#include "pool_model.h"
#include "tasks.h"
#include "timer_model.h"

enum {
    ITERATION_NS = 1000, /* advances the clock of a loop that never blocks */
};

void loop_model_init(struct loop_model *loop, struct simulation *simulation)
{
    *loop = (struct loop_model){simulation, g_hash_table_new(nullptr, nullptr),
                                .next_expiry_ms = NO_DEADLINE, .wake_ms = NO_DEADLINE};
    loop->wake_latency_ns = simulation_choose_alternative(
        simulation, (struct choice_point){CHOICE_POINT_WAKE_LATENCY, 2});
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        list_init(&loop->queues[queue]);
    list_init(&loop->batch);
}

void loop_model_destroy(struct loop_model *loop)
{
    ls__timer_lists_free(&loop->timer_lists);
    g_hash_table_unref(loop->occurrences);
}

void loop_model_set_referenced(struct loop_model *loop, struct task *task, bool is_referenced,
                               const struct source_site *site)
{
    struct choice_point choice_point = {CHOICE_POINT_LIBUV, 2, site};
    if (loop->libuv_variant == LIBUV_ANY)
        loop->libuv_variant = simulation_choose_alternative(loop->simulation, choice_point)
                                  ? LIBUV_TIMERS_LAST
                                  : LIBUV_TIMERS_FIRST;
    task_set_referenced(loop, task, is_referenced);
}

void loop_model_submit(struct loop_model *loop, struct task *task)
{
    enum queue queue = task->call.queue;
    task->is_active = queue == QUEUE_TIMERS || queue == QUEUE_IMMEDIATE;
    task_set_referenced(loop, task, true);
    if (queue == QUEUE_TIMERS)
        timer_model_start_timer(loop, task);
    else
        list_append(&loop->queues[queue], &task->link);
}

static bool is_alive(const struct loop_model *loop)
{
    return loop_model_is_running(loop) &&
           (loop->referenced_counts[QUEUE_TIMERS] || loop->referenced_counts[QUEUE_IO] ||
            loop->referenced_counts[QUEUE_IMMEDIATE]);
}

static void poll_for_jobs(struct loop_model *loop)
{
    struct link *jobs = &loop->queues[QUEUE_IO];
    uint64_t until_ns =
        MIN(loop->wake_ms == NO_DEADLINE ? NO_DEADLINE : loop->wake_ms * MS,
            list_is_empty(jobs) ? NO_DEADLINE : task_from_link(jobs->next)->ready_ns);
    *loop_model_get_clock(loop) += ITERATION_NS;
    if (is_alive(loop) && !loop->referenced_counts[QUEUE_IMMEDIATE] &&
        until_ns > *loop_model_get_clock(loop))
        *loop_model_get_clock(loop) = until_ns + loop->wake_latency_ns;
    if (!list_is_empty(jobs))
        simulation_inject_delay(loop->simulation, CHOICE_POINT_JITTER, nullptr);
    loop->cached_ms = *loop_model_get_clock(loop) / MS;
    tasks_run_batch(loop, QUEUE_IO, *loop_model_get_clock(loop));
}

static void run_immediates(struct loop_model *loop)
{
    tasks_run_batch(loop, QUEUE_IMMEDIATE, NO_DEADLINE);
}

/* The other phases have only socket callbacks, which are not modelled. */
static void (*const phase_handlers[PHASE_COUNT])(struct loop_model *loop) = {
    [PHASE_TIMERS] = timer_model_run_phase,
    [PHASE_POLL] = poll_for_jobs,
    [PHASE_CHECK] = run_immediates,
};

/* libuv versions differ in whether they test liveness before or after the timers phase. */
static bool exits_before_phase(const struct loop_model *loop, bool is_first_iteration)
{
    bool tests_after_timers = loop->libuv_variant == LIBUV_TIMERS_LAST && !is_first_iteration;
    enum phase phase = tests_after_timers ? order_get_next_phase(PHASE_TIMERS) : PHASE_TIMERS;
    return loop->phase == phase && !is_alive(loop);
}

/* Returns false if the loop exits. */
static bool run_iteration(struct loop_model *loop, bool is_first_iteration)
{
    enum phase first_phase = loop->phase = order_get_next_phase(PHASE_MAIN);
    loop->history = (struct dispatch_history){};
    do {
        if (exits_before_phase(loop, is_first_iteration))
            return false;
        if (phase_handlers[loop->phase])
            phase_handlers[loop->phase](loop);
        loop->phase = order_get_next_phase(loop->phase);
    } while (loop->phase != first_phase);
    return true;
}

void loop_model_run(struct loop_model *loop, struct task *script)
{
    task_dispatch(loop, script);
    tasks_drain_ticks(loop);
    bool is_first_iteration = true;
    while (simulation_count_step(loop->simulation) && loop_model_is_running(loop) &&
           run_iteration(loop, is_first_iteration))
        is_first_iteration = false;
    pool_model_join_jobs(loop);
}
