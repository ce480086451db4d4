/*
 * The loop's internal state, shared by the files of the runtime.
 *
 * A callback is always run in three steps: loop_begin_call(), the call, ls__end_call(). Public
 * functions are defined with their names in parentheses, because the headers wrap them in macros.
 */
#pragma once

#include "runtime/emitter/emitter.h"
#include "task.h"
#include "timer_lists.h"

#include <errno.h>
#include <uv.h>

enum {
    NS_PER_MS = 1000000,
};

struct fifo {
    struct link *head;
    struct link **tail;
};

struct ls_loop {
    struct task_table tasks;
    struct fifo ticks;
    struct fifo microtasks;
    enum phase phase;
    bool is_stopped;
    bool is_in_call;
    bool is_forked;
    bool is_shared;      /* the program has the uv_loop_t, and may run callbacks of its own on it */
    bool may_have_woken; /* shared and traced, with no record since the last sleep */

    struct link immediates;
    size_t referenced_immediate_count;
    uv_idle_t immediate_idle;

    struct timer_lists timer_lists;
    size_t referenced_timer_count;
    uint64_t next_expiry_ms;
    uv_timer_t timer;

    size_t unfinished_job_count;
    int fork_error; /* nonzero in a forked child in which this loop cannot continue */

    struct link resources;
    char *read_buffer;
    uv_prepare_t before_poll;
    uv_check_t after_poll;
    uv_loop_t uv;
    struct emitter emitter;
};

/* A libuv handle that the runtime owns, and must close when the loop ends. */
struct resource {
    struct link link;
    void (*close)(struct resource *resource);
};

/* dispatch.c */
void ls__record_wake(ls_loop *loop);
void ls__end_call(ls_loop *loop);
void ls__run_pending_ticks(ls_loop *loop);

/* io.c: returns a task for the io queue, or NULL. `fd` is ignored unless `source` has one. */
struct task *ls__schedule_io(ls_loop *loop, struct request request, enum source source, int fd);

/* timer.c */
void ls__timers_init(ls_loop *loop);
void ls__timer_clear(ls_loop *loop, struct task *task);
void ls__timer_set_referenced(ls_loop *loop, struct task *task, bool referenced);

/* immediate.c */
void ls__immediates_init(ls_loop *loop);
void ls__immediates_run(ls_loop *loop);
void ls__immediate_clear(ls_loop *loop, struct task *task);
void ls__immediate_set_referenced(ls_loop *loop, struct task *task, bool referenced);

/* watch.c */
void ls__watch_clear(ls_loop *loop, struct task *task);
void ls__watch_set_referenced(ls_loop *loop, struct task *task, bool referenced);

static inline ls_loop *get_loop_from_uv(const uv_loop_t *uv)
{
    return CONTAINER_OF(uv, ls_loop, uv);
}

static inline void loop_trace_schedule(ls_loop *loop, const struct task *task)
{
    if (loop->may_have_woken)
        ls__record_wake(loop);
    ls__emit_schedule(&loop->emitter, &task->call);
}

/* Returns a task for `request` without tracing it, or NULL if out of memory. */
static inline struct task *loop_create_task(ls_loop *loop, enum queue queue, struct request request)
{
    struct task *task = tasks_allocate(&loop->tasks);
    if (task) {
        task->call.function = request.function;
        task->call.return_address = request.return_address;
        task->arg = request.arg;
        task->call.queue = queue;
    }
    return task;
}

static inline struct task *loop_schedule_task(ls_loop *loop, enum queue queue,
                                              struct request request)
{
    struct task *task = loop_create_task(loop, queue, request);
    if (task && probes_enabled())
        loop_trace_schedule(loop, task);
    return task;
}

static inline void loop_trace_cancel(ls_loop *loop, const struct task *task)
{
    if (probes_enabled())
        ls__emit_cancel(&loop->emitter, &task->call);
}

static inline void loop_trace_hangup(ls_loop *loop, const struct task *task)
{
    if (task && probes_enabled())
        ls__emit_hangup(&loop->emitter, task->call.fd);
}

/* Sets errno from `uv_error` and returns the invalid id, 0. */
static inline ls_id fail_with_errno(int uv_error)
{
    errno = -uv_error;
    return 0;
}

/* Returns the phase of an I/O callback that libuv invokes now. */
static inline enum phase loop_get_io_phase(const ls_loop *loop)
{
    return loop->phase == PHASE_POLL ? PHASE_POLL : PHASE_PENDING;
}

/* Begins a call, unless the loop has been stopped. `ready_ns` is as for ls__emit_start(). */
static inline bool loop_begin_call(ls_loop *loop, const struct task *task, enum phase phase,
                                   uint64_t ready_ns)
{
    if (loop->is_stopped)
        return false;
    loop->phase = phase;
    loop->is_in_call = true;
    if (probes_enabled()) {
        if (loop->may_have_woken)
            ls__record_wake(loop);
        ls__emit_start(&loop->emitter, &task->call, phase, ready_ns);
    }
    return true;
}

/* The same, for a timer or an immediate. `is_consecutive`: the last call was in this pass. */
static inline bool loop_begin_call_in_pass(ls_loop *loop, const struct task *task, enum phase phase,
                                           uint64_t ready_ns, bool is_consecutive)
{
    if (!is_consecutive || loop->is_stopped || !probes_enabled())
        return loop_begin_call(loop, task, phase, ready_ns);
    loop->is_in_call = true;
    ls__emit_consecutive_start(&loop->emitter, &task->call, phase, ready_ns);
    return true;
}

/* `task` may have been released, as long as no task has been allocated since. */
static inline void task_invoke(const struct task *task, ls_loop *loop)
{
    ((ls_callback)task->call.function)(loop, task->arg);
}
