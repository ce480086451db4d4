#include "order_check.h"

#include "analyzer/timeline/reader.h"

enum {
    ROLE_FIRST = 1,
    ROLE_SECOND = 2,
};

struct rule_state {
    const struct order_budget *rule;
    struct order_result *result;
    uint64_t first_began_ns; /* on any loop; UINT64_MAX until it has */
    uint64_t second_began_ns;

    /* Of the current loop */
    uint8_t *roles; /* by site */
    uint64_t first_count;
    uint64_t second_count;
    uint64_t inverted_ns; /* when `second_count` exceeded `first_count` */
};

static const struct frame *get_callback_frame(const struct trace *trace,
                                              const struct trace_loop *loop, uint32_t site)
{
    return trace_get_frame(trace, trace_loop_get_site(loop, site)->callback);
}

static void begin_loop(struct rule_state *state, const struct trace *trace,
                       const struct trace_loop *loop)
{
    state->roles = g_renew(uint8_t, state->roles, loop->sites->len);
    state->first_count = state->second_count = 0;
    for (guint i = 0; i < loop->sites->len; i++) {
        const struct frame *frame = get_callback_frame(trace, loop, i);
        state->roles[i] = frame_has_name(frame, state->rule->first)    ? ROLE_FIRST
                          : frame_has_name(frame, state->rule->second) ? ROLE_SECOND
                                                                       : 0;
    }
}

static void count_call(struct rule_state *state, const struct call *call, const struct frame *frame)
{
    struct order_result *result = state->result;
    if (state->roles[call->site] == ROLE_SECOND) {
        result->second = frame;
        state->second_began_ns = MIN(state->second_began_ns, call->started_ns);
        if (state->second_count++ == state->first_count)
            state->inverted_ns = call->started_ns;
        return;
    }
    result->first = frame;
    state->first_began_ns = MIN(state->first_began_ns, call->started_ns);
    if (state->first_count++ < state->second_count && !result->violation_ordinal) {
        result->violation_ordinal = state->first_count;
        result->early_by_ns = call->started_ns - state->inverted_ns;
    }
}

static bool read_loop(const struct trace *trace, const struct trace_loop *loop,
                      struct rule_state *states, guint state_count, GError **error)
{
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, loop);
    const struct timeline_entry *entries;
    ssize_t count;
    for (guint i = 0; i < state_count; i++)
        begin_loop(&states[i], trace, loop);
    while ((count = timeline_reader_read(reader, &entries, error)) > 0)
        for (const struct timeline_entry *entry = entries; entry < entries + count; entry++)
            for (guint i = 0; entry->kind == TIMELINE_CALL && i < state_count; i++)
                if (states[i].roles[entry->call.site])
                    count_call(&states[i], &entry->call,
                               get_callback_frame(trace, loop, entry->call.site));
    return count == 0;
}

static void finish_rule(struct rule_state *state)
{
    struct order_result *result = state->result;
    if (state->second_began_ns < state->first_began_ns) {
        result->violation_ordinal = 1;
        result->early_by_ns = result->first ? state->first_began_ns - state->second_began_ns : 0;
    }
    g_free(state->roles);
}

bool order_check_rules(const struct analysis *analysis, const GArray *rules,
                       struct order_result *results, GError **error)
{
    g_autofree struct rule_state *states = g_new(struct rule_state, rules->len);
    bool succeeded = true;
    for (guint i = 0; i < rules->len; i++)
        states[i] = (struct rule_state){&g_array_index(rules, struct order_budget, i), &results[i],
                                        UINT64_MAX, UINT64_MAX};
    for (guint i = 0; succeeded && rules->len && i < analysis->loops->len; i++)
        succeeded = read_loop(analysis->trace, analysis_get_loop(analysis, i)->loop, states,
                              rules->len, error);
    for (guint i = 0; i < rules->len; i++)
        finish_rule(&states[i]);
    return succeeded;
}
