#include "order_rules.h"

enum {
    PHASES_PER_ITERATION = 5,
};

enum phase order_get_next_phase(enum phase phase)
{
    static const enum phase next_phases[PHASE_COUNT] = {
        [PHASE_MAIN] = PHASE_TIMERS, [PHASE_TIMERS] = PHASE_PENDING, [PHASE_PENDING] = PHASE_POLL,
        [PHASE_POLL] = PHASE_CHECK,  [PHASE_CHECK] = PHASE_CLOSE,    [PHASE_CLOSE] = PHASE_TIMERS,
    };
    return next_phases[phase];
}

int order_get_phase_distance(struct pending_callback pending, enum phase current_phase)
{
    static const enum phase queue_phases[QUEUE_COUNT] = {
        [QUEUE_TIMERS] = PHASE_TIMERS,
        [QUEUE_IO] = PHASE_PENDING,
        [QUEUE_IMMEDIATE] = PHASE_CHECK,
        [QUEUE_CLOSE] = PHASE_CLOSE,
    };
    enum phase queue_phase = queue_phases[pending.queue];
    if (pending.queue == QUEUE_IO &&
        (current_phase == PHASE_PENDING || current_phase == PHASE_POLL))
        return 0;
    if (queue_phase == current_phase)
        return pending.is_from_earlier_pass ? 0 : PHASES_PER_ITERATION;
    int distance = 0;
    for (enum phase phase = current_phase; phase != queue_phase && distance < PHASES_PER_ITERATION;
         distance++)
        phase = order_get_next_phase(phase);
    return distance;
}

bool order_is_certain(struct pending_callback first, struct pending_callback second,
                      enum phase phase, bool is_older)
{
    if (first.queue == second.queue && !queue_is_lifo(first.queue))
        return is_older && first.queue != QUEUE_IO && first.delay_ms <= second.delay_ms;
    if (queue_drains_after_each_call(first.queue))
        return true;
    if (queue_drains_after_each_call(second.queue))
        return false;
    if (first.queue == second.queue && !is_older)
        return true;
    /* A timer or I/O may not be ready in its next phase, so a smaller distance proves nothing. */
    return queue_is_ready_when_scheduled(first.queue) &&
           order_get_phase_distance(first, phase) < order_get_phase_distance(second, phase);
}

static enum order_rule find_rule_within_queue(struct dispatched_callback first,
                                              struct dispatched_callback second)
{
    if (first.queue == QUEUE_IO)
        return RULE_READINESS;
    if (first.queue == QUEUE_TIMERS && first.delay_ms != second.delay_ms)
        return first.enqueued_ns <= second.enqueued_ns ? RULE_DEADLINE : RULE_TIMER_LIST;
    if (!queue_is_lifo(first.queue))
        return RULE_FIFO;
    bool is_older = first.scheduled_ns <= second.scheduled_ns;
    return is_older && first.phase_pass != second.phase_pass ? RULE_PHASE : RULE_LIFO;
}

enum order_rule order_find_rule(struct dispatched_callback first, struct dispatched_callback second)
{
    if (first.queue == second.queue)
        return find_rule_within_queue(first, second);
    if (first.queue == QUEUE_MICROTASK && second.queue == QUEUE_TICK)
        return RULE_DRAIN;
    if (queue_drains_after_each_call(first.queue))
        return RULE_PRIORITY;
    bool are_both_awaited =
        !queue_is_ready_when_scheduled(first.queue) && !queue_is_ready_when_scheduled(second.queue);
    return are_both_awaited && second.enqueued_ns > first.started_ns ? RULE_READINESS : RULE_PHASE;
}

/* `is_consecutive` is true if the previous call came from the same pass over `queue`. */
static enum dispatch_reason get_default_reason(enum queue queue, bool is_consecutive)
{
    static const enum dispatch_reason default_reasons[QUEUE_COUNT][2] = {
        [QUEUE_MAIN] = {DISPATCH_SCRIPT, DISPATCH_SCRIPT},
        [QUEUE_TIMERS] = {DISPATCH_TIMERS_PHASE, DISPATCH_NEXT_TIMER},
        [QUEUE_IO] = {DISPATCH_POLL_PHASE, DISPATCH_NEXT_IO},
        [QUEUE_IMMEDIATE] = {DISPATCH_CHECK_PHASE, DISPATCH_NEXT_IMMEDIATE},
        [QUEUE_CLOSE] = {DISPATCH_CLOSE_PHASE, DISPATCH_NEXT_CLOSE},
        [QUEUE_TICK] = {DISPATCH_TICK, DISPATCH_NEXT_TICK},
        [QUEUE_MICROTASK] = {DISPATCH_MICROTASK, DISPATCH_NEXT_MICROTASK},
    };
    return default_reasons[queue][is_consecutive];
}

/* `dispatch` is a tick or a microtask, and `previous` is in another queue. */
static enum dispatch_reason find_queue_change_reason(struct dispatch dispatch,
                                                     struct dispatch previous)
{
    if (dispatch.queue == QUEUE_MICROTASK && previous.is_module)
        return DISPATCH_MODULE_MICROTASK;
    if (dispatch.queue == QUEUE_MICROTASK)
        return dispatch.has_waiting_tick ? DISPATCH_DRAIN : DISPATCH_MICROTASK;
    if (previous.queue == QUEUE_MICROTASK || previous.is_module)
        return DISPATCH_TICK_AFTER_DRAIN;
    return dispatch.omits_microtasks ? DISPATCH_TICK_WITH_OMISSIONS : DISPATCH_TICK;
}

static enum dispatch_reason find_dispatch_reason(struct dispatch dispatch, struct dispatch previous)
{
    if (dispatch.queue == QUEUE_IO && dispatch.phase == PHASE_PENDING)
        return DISPATCH_PENDING_PHASE;
    if (dispatch.source == SOURCE_JOB)
        return DISPATCH_JOB;
    if (dispatch.is_module)
        return DISPATCH_MODULE;
    bool is_consecutive = previous.queue == dispatch.queue && previous.phase == dispatch.phase;
    if (queue_drains_after_each_call(dispatch.queue) && !is_consecutive)
        return find_queue_change_reason(dispatch, previous);
    enum dispatch_reason reason = get_default_reason(dispatch.queue, is_consecutive);
    if (reason == DISPATCH_NEXT_MICROTASK && dispatch.has_waiting_tick)
        return DISPATCH_DRAIN;
    return reason == DISPATCH_NEXT_TIMER && dispatch.has_earlier_timer ? DISPATCH_TIMER_LIST
                                                                       : reason;
}

enum dispatch_reason order_record_dispatch(struct dispatch_history *history,
                                           struct dispatch dispatch)
{
    bool is_root = !queue_drains_after_each_call(dispatch.queue);
    struct dispatch previous = is_root ? history->last_root : history->last;
    history->last = dispatch;
    if (is_root)
        history->last_root = dispatch;
    return find_dispatch_reason(dispatch, previous);
}
