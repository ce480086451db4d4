/* The language-independent state of one run: virtual time, choice points and limits. */
#pragma once

#include "frontend.h"
#include "run.h"

enum {
    MAX_POOL_THREADS = 1024,
    MAX_RUN_STEPS = 8000000,
};

/* The loop thread, or a pool job, which is executed to completion when it is submitted. */
struct simulated_thread {
    uint64_t now_ns;
    bool is_job;
    bool is_joined;
    bool has_unknown_delay; /* its last timing choice point was of unknown duration */
};

struct simulation {
    const struct order_frontend_ops *frontend;
    void *execution;
    struct scenario scenario;
    struct run *run;
    struct simulated_thread main_thread;
    struct simulated_thread *thread; /* the thread being executed */
    int pool_size;
    bool has_ended;
};

/* Executes `program` once. The caller frees the result with run_free(). */
struct run *simulation_run_program(struct order_program program, struct scenario scenario);

/* Records `choice_point`. Returns the alternative that the scenario selects, by default 0. */
uint64_t simulation_choose_alternative(struct simulation *simulation,
                                       struct choice_point choice_point);

/* Records a timing choice point, and adds the selected delay to the current thread's clock. */
void simulation_inject_delay(struct simulation *simulation, enum choice_point_kind kind,
                             const struct source_site *site);

/* Does nothing once the run has ended. `site` and `name` may be NULL. */
void simulation_report_undecided(struct simulation *simulation, enum undecided_kind kind,
                                 const struct source_site *site, const char *name);

/* Reports an undecided reason, and ends the run as truncated. */
void simulation_abort_run(struct simulation *simulation, enum undecided_kind kind,
                          const struct source_site *site);

/* Returns false once the run has ended. */
static inline bool simulation_count_step(struct simulation *simulation)
{
    if (++simulation->run->step_count > MAX_RUN_STEPS)
        simulation_abort_run(simulation, UNDECIDED_TOO_MANY_STEPS, nullptr);
    return !simulation->has_ended;
}
