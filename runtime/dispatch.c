/* The tick and microtask queues, which are drained after every call. */
#include "internal.h"

static inline void append_task(ls_loop *loop, struct task *task, enum queue queue)
{
    struct fifo *fifo = queue == QUEUE_TICK ? &loop->ticks : &loop->microtasks;
    task->link.next = nullptr;
    *fifo->tail = &task->link;
    fifo->tail = &task->link.next;
}

static __attribute__((noinline)) int push_task_slow_path(ls_loop *loop, native_function function,
                                                         void *arg, const void *return_address,
                                                         enum queue queue)
{
    if (!function)
        return UV_EINVAL;
    struct task *task =
        loop_schedule_task(loop, queue, (struct request){function, return_address, arg});
    if (!task)
        return UV_ENOMEM;
    append_task(loop, task, queue);
    return 0;
}

/* The fast path makes no call, so it saves no registers, which would be a third of its cost. */
static inline int push_task(ls_loop *loop, enum queue queue, struct request request)
{
    if (__builtin_expect(!request.function || !loop->tasks.free_list, 0) || probes_enabled())
        return push_task_slow_path(loop, request.function, request.arg, request.return_address,
                                   queue);
    append_task(loop, loop_create_task(loop, queue, request), queue);
    return 0;
}

static inline struct task *pop_task(struct fifo *fifo)
{
    struct link *first = fifo->head;
    fifo->head = first->next;
    if (!fifo->head)
        fifo->tail = &fifo->head;
    return get_task_from_link(first);
}

static inline void run_task(ls_loop *loop, struct task *task)
{
    tasks_release(&loop->tasks, task);
    task_invoke(task, loop);
}

static inline void drain_queue(ls_loop *loop, struct fifo *fifo)
{
    while (fifo->head && !loop->is_stopped) {
        struct task *task = pop_task(fifo);
        if (probes_enabled())
            ls__emit_next(&loop->emitter, &task->call, loop->phase);
        run_task(loop, task);
    }
}

static inline bool has_pending_ticks(const ls_loop *loop)
{
    return (loop->ticks.head || loop->microtasks.head) && !loop->is_stopped;
}

void ls__end_call(ls_loop *loop)
{
    while (has_pending_ticks(loop)) {
        drain_queue(loop, &loop->ticks);
        drain_queue(loop, &loop->microtasks);
    }
    loop->is_in_call = false;
    if (probes_enabled())
        ls__emit_end(&loop->emitter);
}

/* Runs the ticks and microtasks that the program queued from its own libuv callbacks. */
void ls__run_pending_ticks(ls_loop *loop)
{
    if (!has_pending_ticks(loop))
        return;
    struct fifo *fifo = loop->ticks.head ? &loop->ticks : &loop->microtasks;
    struct task *task = pop_task(fifo);
    loop_begin_call(loop, task, loop_get_io_phase(loop), 0);
    run_task(loop, task);
    drain_queue(loop, fifo);
    ls__end_call(loop);
}

/*
 * On a shared loop, the program's own libuv callbacks may have run since polling ended, and that
 * time is not idle. libuv recorded the end of the poll, but only to within 2 ms.
 */
void ls__record_wake(ls_loop *loop)
{
    uint64_t polled_until_ns = (uv_now(&loop->uv) + 1) * NS_PER_MS;
    uint64_t now_ns = uv_hrtime();
    loop->may_have_woken = false;
    ls__emit_wake(&loop->emitter, now_ns > polled_until_ns + NS_PER_MS ? polled_until_ns : now_ns);
}

int(ls_next_tick)(ls_loop *loop, ls_callback callback, void *arg)
{
    return push_task(loop, QUEUE_TICK, REQUEST(callback, arg));
}

int(ls_queue_microtask)(ls_loop *loop, ls_callback callback, void *arg)
{
    return push_task(loop, QUEUE_MICROTASK, REQUEST(callback, arg));
}

int(ls_call)(ls_loop *loop, ls_callback callback, void *arg)
{
    if (!callback)
        return UV_EINVAL;
    if (loop->is_in_call)
        return UV_EBUSY;
    if (loop->is_stopped)
        return UV_ECANCELED;
    struct task *task = ls__schedule_io(loop, REQUEST(callback, arg), SOURCE_OTHER, -1);
    if (!task)
        return UV_ENOMEM;
    loop_begin_call(loop, task, loop_get_io_phase(loop), 0);
    run_task(loop, task);
    ls__end_call(loop);
    return 0;
}
