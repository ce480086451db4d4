#include "replay.h"

#include "analyzer/model/loop_profile.h"

/* Returns a struct dispatch for each call. The later calls show what was waiting at its start. */
static struct dispatch *describe_dispatches(const struct trace_loop *loop, const GArray *calls)
{
    struct dispatch *dispatches = g_new(struct dispatch, calls->len);
    uint64_t earliest_ns[QUEUE_COUNT]; /* the earliest ready time of a later call, by queue */
    bool omits_microtasks = find_omitted_microtasks_note(loop) != nullptr;
    memset(earliest_ns, 0xff, sizeof earliest_ns);
    for (guint i = calls->len; i-- > 0;) {
        const struct call *call = &g_array_index(calls, struct call, i);
        const struct site *site = trace_loop_get_site(loop, call->site);
        dispatches[i] =
            (struct dispatch){site->queue, site->source, call->phase,
                              .is_module = call_evaluates_module(site->queue, call->number),
                              .omits_microtasks = omits_microtasks};
        if (call->wait_kind != WAIT_EXACT)
            continue;
        dispatches[i].has_waiting_tick = earliest_ns[QUEUE_TICK] < call->started_ns;
        dispatches[i].has_earlier_timer = earliest_ns[QUEUE_TIMERS] < call->enqueued_ns;
        earliest_ns[site->queue] = MIN(earliest_ns[site->queue], call->enqueued_ns);
    }
    return dispatches;
}

uint8_t *replay_compute_dispatch_reasons(const struct trace_loop *loop, const GArray *calls,
                                         const GArray *iterations)
{
    g_autofree struct dispatch *dispatches = describe_dispatches(loop, calls);
    uint8_t *reasons = g_new(uint8_t, calls->len);
    struct dispatch_history history = {};
    for (guint i = 0, iteration = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        for (; iteration < iterations->len &&
               g_array_index(iterations, struct time_range, iteration).start_ns <= call->started_ns;
             iteration++)
            history = (struct dispatch_history){};
        reasons[i] = call->number ? order_record_dispatch(&history, dispatches[i]) : DISPATCH_NONE;
    }
    return reasons;
}
