/*
 * precedence.c proves the verdict. This file builds the explanation: a chain of links from the two
 * calls, through their schedulers, to the pair that a rule or a race ordered.
 */
#include "order.h"

#include "precedence.h"

struct order_context {
    struct history *history;
    struct prover *prover;
    struct order_explanation *order;
};

static struct dispatched_callback create_dispatched_callback(const struct history_entry *entry)
{
    const struct call *call = &entry->call;
    return (struct dispatched_callback){entry->queue,       call->delay_ms,    entry->phase_pass,
                                        call->scheduled_ns, call->enqueued_ns, call->started_ns};
}

static enum order_rule find_rule(const struct history_entry *a, const struct history_entry *b)
{
    bool was_scheduled_later = b->call.scheduled_ns ? b->call.scheduled_ns > a->call.started_ns
                                                    : queue_drains_after_each_call(b->queue) &&
                                                          !queue_drains_after_each_call(a->queue);
    if (!b->call.parent && !b->previous_run && was_scheduled_later)
        return RULE_UNRECORDED_PARENT;
    return order_find_rule(create_dispatched_callback(a), create_dispatched_callback(b));
}

static void add_link(struct order_explanation *order, enum order_rule rule,
                     const struct history_entry *first, const struct history_entry *second,
                     const struct history_entry *ancestor)
{
    /* When the array is full, the last link is overwritten: the deciding link comes last. */
    order->link_count = MIN(order->link_count + 1, MAX_ORDER_LINKS);
    order->links[order->link_count - 1] = (struct order_link){rule, *first, *second, *ancestor};
}

/*
 * Returns `b` or the ancestor of `b` that was pending or was scheduled when `a` ran. It stops at a
 * detached root, which need not descend from the same calls under another timing.
 */
static const struct history_entry *find_pending_ancestor(const struct history *history,
                                                         const struct history_entry *b,
                                                         const struct history_entry *a)
{
    const struct history_entry *scheduler;
    while (!history_root_is_detached(b) && (scheduler = history_find_scheduler(history, b)) &&
           scheduler->call.number > a->call.number)
        b = scheduler;
    return b;
}

/* Returns the oldest ancestor of `b` that always follows `a`, or else the one that raced `a`. */
static const struct history_entry *find_competing_ancestor(const struct order_context *context,
                                                           const struct history_entry *a,
                                                           const struct history_entry *b)
{
    const struct history_entry *oldest = find_pending_ancestor(context->history, b, a);
    if (context->order->verdict != ORDER_GUARANTEED || prover_is_before(context->prover, a, oldest))
        return oldest;
    const struct history_entry *scheduler;
    while ((scheduler = history_find_scheduler(context->history, b)) &&
           prover_is_before(context->prover, a, scheduler))
        b = scheduler;
    return b;
}

static struct pending_callback create_pending_callback(const struct history_entry *entry,
                                                       const struct history_entry *scheduler,
                                                       const struct history_entry *latest)
{
    return (struct pending_callback){entry->queue,
                                     entry->queue == QUEUE_TIMERS ? entry->call.delay_ms : 0,
                                     scheduler->phase_pass < latest->phase_pass};
}

/* If the order was certain once both were scheduled, moves `*a` and `*b` to the pair that raced. */
static bool move_to_schedulers(const struct order_context *context, const struct history_entry **a,
                               const struct history_entry **b)
{
    const struct history_entry *scheduler_a = history_find_scheduler(context->history, *a);
    const struct history_entry *scheduler_b = history_find_scheduler(context->history, *b);
    if (!scheduler_a || !scheduler_b || scheduler_a == scheduler_b)
        return false;
    bool is_older = scheduler_a->call.number < scheduler_b->call.number;
    const struct history_entry *latest = is_older ? scheduler_b : scheduler_a;
    const struct history_entry *competitor = is_older ? scheduler_b : *b;
    if (!order_is_certain(create_pending_callback(*a, scheduler_a, latest),
                          create_pending_callback(*b, scheduler_b, latest), latest->call.phase,
                          is_older) ||
        prover_is_before(context->prover, scheduler_a, competitor))
        return false;
    *a = scheduler_a;
    *b = competitor;
    return true;
}

static void link_roots(const struct order_context *context, const struct history_entry *a,
                       const struct history_entry *b)
{
    do {
        const struct history_entry *competitor = find_competing_ancestor(context, a, b);
        if ((a->queue == QUEUE_MAIN && context->order->verdict == ORDER_GUARANTEED) ||
            history_find_scheduler(context->history, competitor) == a) {
            add_link(context->order, RULE_PARENT, a, b, competitor);
            return;
        }
        if (competitor != b)
            add_link(context->order, RULE_LATER_PARENT, a, b, competitor);
        b = competitor;
        bool has_later_parent = history_root_is_detached(b) && b->call.parent > a->call.number;
        add_link(context->order, has_later_parent ? RULE_LATER_PARENT : find_rule(a, b), a, b, b);
    } while (context->order->verdict == ORDER_RACE && move_to_schedulers(context, &a, &b));
}

/* Both are ticks or microtasks of one drain, and `root` is the root of `b`. */
static enum order_rule find_rule_within_drain(const struct history_entry *a,
                                              const struct history_entry *b,
                                              const struct history_entry *root)
{
    if (b->call.parent > a->call.number)
        return RULE_LATER_PARENT;
    enum order_rule rule = find_rule(a, b);
    bool is_module_tick = b->call.parent == root->call.number &&
                          call_evaluates_module(root->queue, root->call.number);
    return rule == RULE_DRAIN && is_module_tick ? RULE_MODULE : rule;
}

/* `b` is a tick or microtask, and `a` began its drain or ran in it. */
static void link_within_drain(struct order_explanation *order, const struct history_entry *a,
                              const struct history_entry *b, const struct history_entry *root)
{
    if (b->call.parent == a->call.number)
        add_link(order, RULE_PARENT, a, b, b);
    else if (queue_drains_after_each_call(a->queue))
        add_link(order, find_rule_within_drain(a, b, root), a, b, b);
    else if (!b->call.parent && history_root_is_detached(root))
        add_link(order, RULE_UNRECORDED_PARENT, a, b, b);
    else
        add_link(order, RULE_ROOT, a, b, a);
}

static enum order_rule find_rule_without_history(const struct history_entry *a,
                                                 const struct history_entry *b)
{
    if (a->queue == QUEUE_MAIN || b->call.parent == a->call.number)
        return RULE_PARENT;
    return b->call.parent > a->call.number ? RULE_LATER_PARENT : find_rule(a, b);
}

static void link_calls(const struct order_context *context, const struct history_entry *a,
                       const struct history_entry *b)
{
    const struct history_entry *root_a = history_find_root(context->history, a->call.number);
    const struct history_entry *root_b = history_find_root(context->history, b->call.number);
    if (!root_a || !root_b) {
        add_link(context->order, find_rule_without_history(a, b), a, b, b);
        return;
    }
    if (root_a->drain == root_b->drain) {
        link_within_drain(context->order, a, b, root_b);
        return;
    }
    if (root_b->call.number != b->call.number)
        add_link(context->order, RULE_ROOT, a, b, root_b);
    if (root_a->call.number != a->call.number) {
        const struct history_entry *competitor =
            find_pending_ancestor(context->history, root_b, root_a);
        if (history_find_scheduler(context->history, competitor) == root_a) {
            add_link(context->order,
                     root_b->call.parent == a->call.number ? RULE_PARENT : RULE_PRIORITY, a, root_b,
                     root_b);
            return;
        }
        add_link(context->order, RULE_ROOT, root_b, a, root_a);
    }
    link_roots(context, root_a, root_b);
}

static uint64_t compute_lead_ns(uint64_t early_ns, uint64_t late_ns)
{
    return late_ns - MIN(early_ns, late_ns);
}

static enum order_flip find_flip(const struct order_context *context, const struct order_link *link)
{
    const struct history_entry *a = history_find_root(context->history, link->first.call.number);
    const struct history_entry *b = history_find_root(context->history, link->second.call.number);
    if (a && b && link->rule == RULE_DEADLINE && prover_is_due_first(context->prover, a, b))
        return FLIP_SHARED_TIMER_LIST;
    if (link->rule == RULE_PHASE && queue_is_ready_when_scheduled(link->first.queue) &&
        !queue_is_ready_when_scheduled(link->second.queue))
        return FLIP_PHASE_LATER;
    bool is_by_readiness =
        link->rule != RULE_PHASE && link->first.call.enqueued_ns <= link->second.call.enqueued_ns;
    return is_by_readiness ? FLIP_FIRST_READY_LATER : FLIP_PHASE_SOONER;
}

static uint64_t compute_margin_ns(const struct order_link *link, enum order_flip flip)
{
    const struct history_entry *a = &link->first;
    const struct history_entry *b = &link->second;
    switch (flip) {
    case FLIP_PHASE_SOONER:
        return compute_lead_ns(a->call.enqueued_ns, a->phase_began_ns);
    case FLIP_PHASE_LATER:
        return compute_lead_ns(b->queue == QUEUE_TIMERS ? a->timers_checked_ns : a->polled_ns,
                               b->call.enqueued_ns);
    case FLIP_LOOP_SLOWER:
        return compute_lead_ns(a->call.started_ns, b->call.started_ns);
    default:
        return compute_lead_ns(a->call.enqueued_ns, b->call.enqueued_ns);
    }
}

/* The oldest ancestor is tried first, to avoid recursion through a long chain of schedulers. */
static bool is_proved(const struct history *history, struct prover *prover, bool is_optimistic,
                      const struct history_entry *first, const struct history_entry *second)
{
    const struct history_entry *a = history_find_root(history, first->call.number);
    const struct history_entry *b = history_find_root(history, second->call.number);
    if (first->queue == QUEUE_MAIN && (!a || !call_evaluates_module(a->queue, a->call.number)))
        return true;
    if (a && b && a != b && a->drain == b->drain) /* one is detached */
        return second->call.parent == first->call.number || first->queue == QUEUE_MAIN ||
               is_optimistic;
    return second->call.parent == first->call.number || (a && a == b) ||
           (a && b && prover_is_before(prover, a, find_pending_ancestor(history, b, a))) ||
           prover_is_before(prover, a, b);
}

void order_explain(struct history *history, const struct history_entry *first,
                   const struct history_entry *second, struct order_explanation *order)
{
    g_autoptr(prover_t) strict = prover_new(history, false);
    g_autoptr(prover_t) optimistic = prover_new(history, true);
    struct order_context context = {history, strict, order};
    *order = (struct order_explanation){.verdict = ORDER_RACE, FLIP_LOOP_SLOWER};
    if (first->loop != second->loop) {
        add_link(order, RULE_OTHER_LOOP, first, second, second);
    } else {
        if (is_proved(history, strict, false, first, second))
            order->verdict = ORDER_GUARANTEED;
        else if (is_proved(history, optimistic, true, first, second))
            order->verdict = ORDER_UNKNOWN;
        link_calls(&context, first, second);
        order->flip = find_flip(&context, &order->links[order->link_count - 1]);
    }
    if (order->verdict == ORDER_RACE)
        order->margin_ns = compute_margin_ns(&order->links[order->link_count - 1], order->flip);
}
