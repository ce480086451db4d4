/* A simulation of the runtime's loop on a virtual clock. It uses the runtime's own timer lists. */
#pragma once

#include "common/base/clock.h"
#include "runtime/timer_lists.h"
#include "simulation.h"

/* A pending callback. The front end allocates it, and keeps it until the run ends. */
struct task {
    struct link link;
    uint64_t ready_ns; /* of a timer or a job */
    struct predicted_call call;
    uint64_t argument_hash;         /* equal in every run for the same argument */
    struct simulated_thread thread; /* of a job */
    bool is_active;                 /* its id is still valid */
    bool is_referenced;
};

enum libuv_variant {
    LIBUV_ANY, /* no behavior has depended on it yet */
    LIBUV_TIMERS_FIRST,
    LIBUV_TIMERS_LAST,
};

struct loop_model {
    struct simulation *simulation;
    GHashTable *occurrences; /* task count by hash of site, function and argument */
    struct link queues[QUEUE_COUNT];
    struct link batch; /* tasks that the current phase has dequeued */
    int referenced_counts[QUEUE_COUNT];
    struct timer_lists timer_lists;
    uint64_t cached_ms;       /* libuv's cached loop time */
    uint64_t next_expiry_ms;  /* as in the runtime */
    uint64_t wake_ms;         /* when the one libuv timer is due */
    uint64_t wake_latency_ns; /* added to every wakeup from a blocking poll */
    uint64_t pool_free_ns[MAX_POOL_THREADS];
    int current_pool_thread; /* of the job between loop_model_begin_job() and its end */
    enum phase phase;
    struct dispatch_history history;
    enum libuv_variant libuv_variant;
    bool is_stopped;
};

void loop_model_init(struct loop_model *loop, struct simulation *simulation);
void loop_model_destroy(struct loop_model *loop);

/* Runs `script`, a registered task of QUEUE_MAIN, and then the loop until it exits. */
void loop_model_run(struct loop_model *loop, struct task *script);

/*
 * Completes a zeroed `task` of which the caller has set argument_hash, and name, site, text and
 * queue in `call`. A task whose name is NULL is scheduled like any other, but not invoked.
 */
void loop_model_register_task(struct loop_model *loop, struct task *task);

/* Schedules a registered tick, microtask, immediate or timer. */
void loop_model_submit(struct loop_model *loop, struct task *task);

/*
 * The code that the front end executes between these two calls is the work of `job`, on a pool
 * thread. `delay_kind` is CHOICE_POINT_SLOW_JOB, or CHOICE_POINT_UNKNOWN_DURATION without any code.
 */
void loop_model_begin_job(struct loop_model *loop, struct task *job,
                          enum choice_point_kind delay_kind);
void loop_model_end_job(struct loop_model *loop, struct task *job);

void loop_model_clear(struct loop_model *loop, struct task *task);

/* `site` is the program's call of ref or unref, which makes the libuv version a choice point. */
void loop_model_set_referenced(struct loop_model *loop, struct task *task, bool is_referenced,
                               const struct source_site *site);

static inline uint64_t task_mix_hash(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}
