/*
 * Each callback is assumed to schedule the same callbacks under every timing. A rule orders two
 * callbacks that are pending together, but their scheduling may itself have been a race. So every
 * rule here depends on what is proved of their schedulers, and none on an observed time. A root
 * includes its ticks and microtasks, because no other call can run between them.
 */
#include "precedence.h"

#include "analyzer/model/order_rules.h"

enum {
    MAX_PROOF_DEPTH = 500,
    MAX_PROOF_STEPS = 200000,
    PAIR_HASH_MULTIPLIER = 40503,
};

/* What holds of `a` and `b` under every timing. Each implies those above it. */
enum precedence {
    PRECEDENCE_NONE,
    PRECEDENCE_NO_LATER_PASS, /* `a` runs in the phase pass of `b`, or in an earlier one */
    PRECEDENCE_BEFORE,
};

struct prover {
    struct history *history;
    bool is_optimistic;
    GHashTable *cache; /* enum precedence, by pair */
    int depth;
    int step_count;
};

struct prover *prover_new(struct history *history, bool is_optimistic)
{
    struct prover prover = {history, is_optimistic,
                            g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr)};
    return g_memdup2(&prover, sizeof prover);
}

void prover_free(struct prover *prover)
{
    if (prover)
        g_hash_table_unref(prover->cache);
    g_free(prover);
}

static enum precedence prove_precedence(struct prover *prover, const struct history_entry *a,
                                        const struct history_entry *b);

bool prover_is_before(struct prover *prover, const struct history_entry *a,
                      const struct history_entry *b)
{
    return prove_precedence(prover, a, b) == PRECEDENCE_BEFORE;
}

/* The result for a pair of which the history lacks data. */
static enum precedence assume_precedence(const struct prover *prover)
{
    return prover->is_optimistic ? PRECEDENCE_BEFORE : PRECEDENCE_NONE;
}

static const struct history_entry *find_scheduler(const struct prover *prover,
                                                  const struct history_entry *entry)
{
    return history_root_is_detached(entry) ? nullptr
                                           : history_find_scheduler(prover->history, entry);
}

static bool has_run_by(struct prover *prover, const struct history_entry *a,
                       const struct history_entry *b)
{
    return a == b || prover_is_before(prover, a, b);
}

/* Whether code without a record scheduled `b`, during the recording and after `time_ns`. */
static bool has_unrecorded_scheduler(const struct history_entry *b, uint64_t time_ns)
{
    return !b->call.parent && !b->previous_run && b->call.scheduled_ns > time_ns;
}

/* An interval timer is requeued when its callback returns, before that callback's ticks run. */
static bool is_queued_first(struct prover *prover, const struct history_entry *a,
                            const struct history_entry *b)
{
    const struct history_entry *scheduler = find_scheduler(prover, a);
    if (prover->is_optimistic && has_unrecorded_scheduler(b, a->call.scheduled_ns))
        return true;
    if (!scheduler || scheduler != find_scheduler(prover, b))
        return prover_is_before(prover, scheduler, find_scheduler(prover, b));
    if (a->previous_run)
        return b->call.parent != scheduler->call.number;
    if (b->previous_run)
        return a->call.parent == scheduler->call.number;
    return a->call.scheduled_ns != b->call.scheduled_ns
               ? a->call.scheduled_ns < b->call.scheduled_ns
               : (a->call.number < b->call.number) != queue_is_lifo(a->queue);
}

/* A timer of the same duration that the interval's callback set precedes it in the timer list. */
static bool may_be_held_back(const struct prover *prover, const struct history_entry *interval)
{
    struct timer_group group = history_get_timer_group(prover->history, interval->call.delay_ms);
    for (guint i = 0; i < group.runs->len; i++)
        if (((const struct history_entry *)group.runs->pdata[i])->call.parent ==
            interval->previous_run)
            return true;
    return !group.is_complete && !prover->is_optimistic;
}

/* An interval timer is armed at the start of its callback, before any timer that it sets. */
static bool is_armed_first(struct prover *prover, const struct history_entry *a,
                           const struct history_entry *b)
{
    if (find_scheduler(prover, a) != find_scheduler(prover, b) ||
        !(a->previous_run || b->previous_run))
        return is_queued_first(prover, a, b);
    return a->previous_run && !may_be_held_back(prover, a);
}

/* Delays accumulate along a chain of schedulers: 3 ms and then 3 ms is later than 5 ms. */
bool prover_is_due_first(struct prover *prover, const struct history_entry *a,
                         const struct history_entry *b)
{
    uint64_t min_delay_ms = 0;
    for (; b && b != a && prover->step_count++ < MAX_PROOF_STEPS; b = find_scheduler(prover, b)) {
        min_delay_ms += b->queue == QUEUE_TIMERS ? b->call.delay_ms : 0;
        if (min_delay_ms > a->call.delay_ms)
            return is_armed_first(prover, a, b);
        if (b->queue == QUEUE_MAIN)
            return false;
    }
    return b && b != a && prover->is_optimistic;
}

/* An older timer in the list of `b` may expire before `a`; all due timers of that list then run. */
static bool may_run_with_older_timer(struct prover *prover, const struct history_entry *a,
                                     const struct history_entry *b)
{
    struct timer_group group = history_get_timer_group(prover->history, b->call.delay_ms);
    if (!group.is_complete && !prover->is_optimistic)
        return true;
    for (guint i = 0; i < group.runs->len; i++) {
        const struct history_entry *other = group.runs->pdata[i];
        if (prover->step_count++ >= MAX_PROOF_STEPS)
            return !prover->is_optimistic;
        if (other != b && !is_queued_first(prover, b, other) &&
            !prover_is_due_first(prover, a, other) &&
            !has_run_by(prover, other, find_scheduler(prover, b)))
            return true;
    }
    return false;
}

static enum precedence prove_timer_precedence(struct prover *prover, const struct history_entry *a,
                                              const struct history_entry *b)
{
    if (!a->call.delay_ms || !b->call.delay_ms) /* set before the recording */
        return assume_precedence(prover);
    bool shares_list = a->call.delay_ms == b->call.delay_ms;
    if (shares_list && is_queued_first(prover, a, b))
        return PRECEDENCE_BEFORE;
    if (!prover_is_due_first(prover, a, b))
        return PRECEDENCE_NONE;
    return !shares_list && may_run_with_older_timer(prover, a, b) ? PRECEDENCE_NO_LATER_PASS
                                                                  : PRECEDENCE_BEFORE;
}

static int get_phase_distance(const struct prover *prover, const struct history_entry *entry,
                              const struct history_entry *scheduler, bool is_older)
{
    if (entry->queue == QUEUE_TIMERS && scheduler->call.phase == PHASE_TIMERS &&
        history_may_repeat_timers(prover->history))
        return 0;
    return order_get_phase_distance(
        (struct pending_callback){entry->queue, .is_from_earlier_pass = is_older},
        scheduler->call.phase);
}

/* `a` is an immediate or a close callback, so it runs in the next pass of its phase. */
static enum precedence prove_phase_precedence(struct prover *prover, const struct history_entry *a,
                                              const struct history_entry *b)
{
    const struct history_entry *scheduler_a = find_scheduler(prover, a);
    const struct history_entry *scheduler_b = find_scheduler(prover, b);
    if (!scheduler_a || !scheduler_b)
        return assume_precedence(prover);
    bool is_phase_known =
        !history_root_is_detached(scheduler_a) && !history_root_is_detached(scheduler_b);
    if (!is_phase_known && a->queue != b->queue)
        return assume_precedence(prover);
    int lead = -1; /* a lower bound, in phases */
    if (prove_precedence(prover, scheduler_a, scheduler_b) != PRECEDENCE_NONE)
        lead = get_phase_distance(prover, b, scheduler_b, false) -
               get_phase_distance(prover, a, scheduler_b, false);
    if (lead <= 0 && prover_is_before(prover, scheduler_a, b))
        lead = MAX(lead, get_phase_distance(prover, b, scheduler_a, true) -
                             get_phase_distance(prover, a, scheduler_a, false));
    if (lead < 0)
        return PRECEDENCE_NONE;
    if (lead > 0)
        return PRECEDENCE_BEFORE;
    bool is_ahead =
        queue_is_lifo(a->queue) ? is_queued_first(prover, b, a) : is_queued_first(prover, a, b);
    return is_ahead ? PRECEDENCE_BEFORE : PRECEDENCE_NO_LATER_PASS;
}

/* A module runs before all that the program has yet to schedule, but races with what is pending. */
static enum precedence prove_module_precedence(struct prover *prover, const struct history_entry *a,
                                               const struct history_entry *b)
{
    while (b && b->call.number > a->call.number && prover->step_count++ < MAX_PROOF_STEPS) {
        if (b->call.scheduled_ns && b->call.scheduled_ns < a->call.started_ns)
            return PRECEDENCE_NONE;
        b = history_find_scheduler(prover->history, b);
    }
    return !b || b == a ? PRECEDENCE_BEFORE : PRECEDENCE_NONE;
}

static enum precedence apply_rules(struct prover *prover, const struct history_entry *a,
                                   const struct history_entry *b)
{
    if (a->queue == QUEUE_MAIN)
        return prove_module_precedence(prover, a, b);
    if (history_root_is_detached(b) ||
        (prover->is_optimistic && has_unrecorded_scheduler(b, a->call.started_ns)))
        return assume_precedence(prover);
    const struct history_entry *scheduler_b = find_scheduler(prover, b);
    enum precedence to_scheduler = prove_precedence(prover, a, scheduler_b);
    if (a == scheduler_b || to_scheduler == PRECEDENCE_BEFORE ||
        (scheduler_b && to_scheduler == PRECEDENCE_NO_LATER_PASS &&
         get_phase_distance(prover, b, scheduler_b, false) > 0))
        return PRECEDENCE_BEFORE;
    if (history_root_is_detached(a))
        return assume_precedence(prover);
    if (queue_is_ready_when_scheduled(a->queue))
        return prove_phase_precedence(prover, a, b);
    return a->queue == QUEUE_TIMERS && b->queue == QUEUE_TIMERS
               ? prove_timer_precedence(prover, a, b)
               : PRECEDENCE_NONE;
}

static void cache_precedence(struct prover *prover, uint64_t pair, enum precedence precedence)
{
    g_hash_table_insert(prover->cache, g_memdup2(&pair, sizeof pair), GINT_TO_POINTER(precedence));
}

static enum precedence prove_with_cache(struct prover *prover, const struct history_entry *a,
                                        const struct history_entry *b)
{
    /* g_int64_hash may look at the low half only, so both numbers go into it. */
    uint64_t pair =
        a->call.number << 32 | (uint32_t)(b->call.number + a->call.number * PAIR_HASH_MULTIPLIER);
    void *cached;
    if (g_hash_table_lookup_extended(prover->cache, &pair, nullptr, &cached))
        return GPOINTER_TO_INT(cached);
    if (prover->depth >= MAX_PROOF_DEPTH || prover->step_count++ >= MAX_PROOF_STEPS)
        return assume_precedence(prover);
    cache_precedence(prover, pair, PRECEDENCE_NONE); /* prevents a circular proof */
    prover->depth++;
    enum precedence precedence = apply_rules(prover, a, b);
    prover->depth--;
    cache_precedence(prover, pair, precedence);
    return precedence;
}

static enum precedence prove_precedence(struct prover *prover, const struct history_entry *a,
                                        const struct history_entry *b)
{
    if (!a)
        return assume_precedence(prover);
    if (a == b)
        return PRECEDENCE_NO_LATER_PASS;
    if (a->queue == QUEUE_MAIN && (!b || !call_evaluates_module(a->queue, a->call.number)))
        return PRECEDENCE_BEFORE;
    if (!b || a->phase_pass > b->phase_pass) /* the trace is a counterexample */
        return PRECEDENCE_NONE;
    enum precedence precedence = prove_with_cache(prover, a, b);
    bool is_contradicted = precedence == PRECEDENCE_BEFORE && a->call.number >= b->call.number;
    return is_contradicted ? PRECEDENCE_NO_LATER_PASS : precedence;
}
