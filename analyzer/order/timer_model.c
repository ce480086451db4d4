/* Mirrors runtime/timer.c, using the runtime's own timer lists. */
#include "timer_model.h"

#include "tasks.h"

enum {
    MIN_DELAY_MS = 1,
    MAX_DELAY_MS = INT32_MAX,
};

static uint64_t read_clock_ms(struct loop_model *loop, const struct source_site *site)
{
    simulation_inject_delay(loop->simulation, CHOICE_POINT_JITTER, site);
    return loop->cached_ms = *loop_model_get_clock(loop) / MS;
}

static uint64_t get_deadline_ms(const struct task *timer)
{
    return timer->ready_ns / MS;
}

static void schedule_wakeup(struct loop_model *loop, uint64_t expiry_ms)
{
    loop->next_expiry_ms = expiry_ms;
    loop->wake_ms = MAX(expiry_ms, loop->cached_ms + 1);
}

static void insert_timer(struct loop_model *loop, struct task *timer, uint64_t start_ms)
{
    uint32_t delay_ms = (uint32_t)timer->call.delay_ms;
    struct timer_list *list = ls__timer_lists_find(&loop->timer_lists, delay_ms);
    task_set_ready_time(loop, timer, (start_ms + delay_ms) * MS);
    if (!list) {
        list = ls__timer_lists_add(&loop->timer_lists, delay_ms, get_deadline_ms(timer));
        g_assert(list);
        if (list->expiry_ms < loop->next_expiry_ms)
            schedule_wakeup(loop, list->expiry_ms);
    }
    list_append(&list->timers, &timer->link);
}

void timer_model_start_timer(struct loop_model *loop, struct task *timer)
{
    if (timer->call.delay_ms < MIN_DELAY_MS || timer->call.delay_ms > MAX_DELAY_MS)
        timer->call.delay_ms = MIN_DELAY_MS;
    insert_timer(loop, timer, read_clock_ms(loop, timer->call.site));
}

static void run_timer(struct loop_model *loop, struct task *timer)
{
    task_dequeue(timer);
    uint64_t start_ms = timer->call.repeats ? read_clock_ms(loop, nullptr) : 0;
    if (!timer->call.repeats)
        task_deactivate(loop, timer);
    task_dispatch(loop, timer);
    if (timer->is_active) {
        task_assign_identity(loop, timer);
        insert_timer(loop, timer, start_ms);
    }
}

/* Returns the first timer of `list` if it is due. Otherwise removes or postpones `list`. */
static struct task *find_due_timer(struct loop_model *loop, struct timer_list *list,
                                   uint64_t now_ms)
{
    struct task *timer = list_is_empty(&list->timers) ? nullptr : task_from_link(list->timers.next);
    if (!timer)
        ls__timer_lists_remove(&loop->timer_lists, list);
    else if (get_deadline_ms(timer) > now_ms)
        ls__timer_lists_postpone(&loop->timer_lists, list, get_deadline_ms(timer));
    return timer && get_deadline_ms(timer) <= now_ms ? timer : nullptr;
}

static void run_list(struct loop_model *loop, struct timer_list *list, uint64_t now_ms)
{
    uint64_t serial = list->serial;
    struct task *timer = find_due_timer(loop, list, now_ms);
    if (!timer)
        return;
    run_timer(loop, timer);
    list = timer_lists_get_first(&loop->timer_lists);
    if (list && list->serial == serial)
        find_due_timer(loop, list, now_ms);
    tasks_drain_ticks(loop);
}

void timer_model_run_phase(struct loop_model *loop)
{
    uint64_t now_ms = loop->wake_ms == NO_DEADLINE ? 0 : read_clock_ms(loop, nullptr);
    if (now_ms < loop->wake_ms)
        return;
    struct timer_list *list;
    loop->next_expiry_ms = 0;
    while ((list = timer_lists_get_first(&loop->timer_lists)) && list->expiry_ms <= now_ms &&
           loop_model_is_running(loop))
        run_list(loop, list, now_ms);
    loop->next_expiry_ms = loop->wake_ms = NO_DEADLINE;
    if (list)
        schedule_wakeup(loop, list->expiry_ms);
}

void loop_model_clear(struct loop_model *loop, struct task *task)
{
    struct timer_list *list = ls__timer_lists_find(&loop->timer_lists, task->call.delay_ms);
    task_dequeue(task);
    if (list && list_is_empty(&list->timers) && task->is_referenced)
        ls__timer_lists_remove(&loop->timer_lists, list);
    task_deactivate(loop, task);
}
