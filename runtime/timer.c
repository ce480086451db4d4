/*
 * Timeouts and intervals, in Node's order.
 *
 * That is not deadline order. The list that expires first runs all of its due timers before the
 * next list starts, and the clock is read once per pass. One libuv timer serves all the lists.
 */
#include "internal.h"

#define NO_EXPIRY UINT64_MAX

static void run_timers(uv_timer_t *handle);

static uint64_t update_clock_ms(ls_loop *loop)
{
    uv_update_time(&loop->uv);
    return uv_now(&loop->uv);
}

static uint64_t get_deadline_ms(const struct task *task)
{
    return task->start_ms + task->call.delay_ms;
}

static void arm_uv_timer(ls_loop *loop, uint64_t expiry_ms)
{
    uint64_t now_ms = uv_now(&loop->uv);
    loop->next_expiry_ms = expiry_ms;
    uv_timer_start(&loop->timer, run_timers, expiry_ms > now_ms ? expiry_ms - now_ms : 1, 0);
}

static bool insert_timer(ls_loop *loop, struct task *task)
{
    struct timer_list *list = ls__timer_lists_find(&loop->timer_lists, task->call.delay_ms);
    if (!list) {
        list = ls__timer_lists_add(&loop->timer_lists, task->call.delay_ms, get_deadline_ms(task));
        if (!list)
            return false;
        if (list->expiry_ms < loop->next_expiry_ms)
            arm_uv_timer(loop, list->expiry_ms);
    }
    list_append(&list->timers, &task->link);
    if (probes_enabled())
        ls__emit_arm(&loop->emitter, &task->call, get_deadline_ms(task) * NS_PER_MS);
    return true;
}

void ls__timer_set_referenced(ls_loop *loop, struct task *task, bool referenced)
{
    if (task->is_referenced == referenced)
        return;
    task->is_referenced = referenced;
    if (referenced && loop->referenced_timer_count++ == 0)
        uv_ref((uv_handle_t *)&loop->timer);
    if (!referenced && --loop->referenced_timer_count == 0)
        uv_unref((uv_handle_t *)&loop->timer);
}

static void release_timer(ls_loop *loop, struct task *task)
{
    ls__timer_set_referenced(loop, task, false);
    tasks_release_public(&loop->tasks, task);
}

void ls__timer_clear(ls_loop *loop, struct task *task)
{
    list_remove(&task->link);
    /* Node keeps an empty list, and its position in the heap, if the timer was unreferenced. */
    struct timer_list *list = ls__timer_lists_find(&loop->timer_lists, task->call.delay_ms);
    if (list && list_is_empty(&list->timers) && task->is_referenced)
        ls__timer_lists_remove(&loop->timer_lists, list);
    release_timer(loop, task);
}

static void run_timer(ls_loop *loop, struct task *task)
{
    ls_id id = task->call.id;
    bool repeats = task->repeats;
    list_remove(&task->link);
    if (repeats) {
        list_init(&task->link); /* its callback may clear it */
        task->start_ms = update_clock_ms(loop);
    } else {
        release_timer(loop, task);
    }
    task_invoke(task, loop);
    if (repeats && task->call.id == id && !insert_timer(loop, task))
        release_timer(loop, task);
}

/* Returns the first timer of `list` if it is due. Otherwise postpones or removes `list`. */
static struct task *find_due_timer(ls_loop *loop, struct timer_list *list, uint64_t now_ms)
{
    if (list_is_empty(&list->timers)) {
        ls__timer_lists_remove(&loop->timer_lists, list);
        return nullptr;
    }
    struct task *task = get_task_from_link(list->timers.next);
    if (get_deadline_ms(task) <= now_ms)
        return task;
    ls__timer_lists_postpone(&loop->timer_lists, list, get_deadline_ms(task));
    return nullptr;
}

static void run_timers(uv_timer_t *handle)
{
    ls_loop *loop = get_loop_from_uv(handle->loop);
    ls__run_pending_ticks(loop);
    uint64_t now_ms = update_clock_ms(loop);
    loop->next_expiry_ms = 0; /* do not rearm the libuv timer until the pass has ended */

    struct timer_list *list;
    bool is_consecutive = false;
    while ((list = timer_lists_get_first(&loop->timer_lists)) && list->expiry_ms <= now_ms) {
        uint64_t serial = list->serial;
        struct task *task = find_due_timer(loop, list, now_ms);
        if (!task)
            continue;
        if (!loop_begin_call_in_pass(loop, task, PHASE_TIMERS, get_deadline_ms(task) * NS_PER_MS,
                                     is_consecutive))
            return;
        is_consecutive = true;
        run_timer(loop, task);
        /* A finished list is postponed or removed before the ticks of its last timer run. */
        list = timer_lists_get_first(&loop->timer_lists);
        if (list && list->serial == serial)
            find_due_timer(loop, list, now_ms);
        ls__end_call(loop);
    }
    loop->next_expiry_ms = NO_EXPIRY;
    if (list)
        arm_uv_timer(loop, list->expiry_ms);
}

void ls__timers_init(ls_loop *loop)
{
    loop->next_expiry_ms = NO_EXPIRY;
    uv_timer_init(&loop->uv, &loop->timer);
    uv_unref((uv_handle_t *)&loop->timer);
}

static ls_id start_timer(ls_loop *loop, struct request request, uint64_t delay_ms, bool repeats)
{
    if (!request.function)
        return fail_with_errno(UV_EINVAL);
    struct task *task = loop_schedule_task(loop, QUEUE_TIMERS, request);
    if (!task)
        return fail_with_errno(UV_ENOMEM);
    task->call.delay_ms = delay_ms >= 1 && delay_ms <= INT32_MAX ? (uint32_t)delay_ms : 1;
    task->start_ms = update_clock_ms(loop);
    task->repeats = repeats;
    if (!insert_timer(loop, task)) {
        loop_trace_cancel(loop, task);
        tasks_release(&loop->tasks, task);
        return fail_with_errno(UV_ENOMEM);
    }
    ls__timer_set_referenced(loop, task, true);
    return task_publish(task);
}

ls_id(ls_set_timeout)(ls_loop *loop, ls_callback callback, void *arg, uint64_t ms)
{
    return start_timer(loop, REQUEST(callback, arg), ms, false);
}

ls_id(ls_set_interval)(ls_loop *loop, ls_callback callback, void *arg, uint64_t ms)
{
    return start_timer(loop, REQUEST(callback, arg), ms, true);
}
