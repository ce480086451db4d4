#include "explain.h"

#include "analyzer/model/loop_profile.h"
#include "analyzer/timeline/reader.h"

/* The result has its phase context only if the call is a root in `history`. */
static struct history_entry get_history_entry(const struct trace *trace,
                                              const struct history *history,
                                              const struct call_match *match)
{
    const struct history_entry *root = history_find_root(history, match->call.number);
    if (root && root->loop == match->loop && root->call.number == match->call.number)
        return *root;
    return (struct history_entry){match->call,
                                  trace_get_site(trace, match->loop, match->call.site)->queue,
                                  match->loop, .phase_began_ns = match->call.started_ns};
}

static bool explain_order(const struct trace *trace, const struct call_match calls[2],
                          struct order_explanation *order, GError **error)
{
    const struct loop_profile *profile =
        find_loop_profile(trace_get_loop(trace, calls[1].loop)->kind);
    if (profile->ordering == ORDERING_UNKNOWN && calls[0].loop == calls[1].loop) {
        *order = (struct order_explanation){.verdict = ORDER_NO_RULES};
        return true;
    }
    g_autoptr(history_t) history = history_load(trace, calls[1].loop, calls[1].call.number, error);
    if (!history)
        return false;
    struct history_entry first = get_history_entry(trace, history, &calls[0]);
    struct history_entry second = get_history_entry(trace, history, &calls[1]);
    order_explain(history, &first, &second, order);
    return true;
}

static bool measure_if_late(const struct trace *trace, struct explanation *explanation,
                            GError **error)
{
    return !call_was_late(&explanation->calls[0].call) ||
           wait_breakdown_compute(trace, &explanation->calls[0], &explanation->wait_breakdown,
                                  error);
}

static bool explain_one_call(const struct trace *trace, const char *name,
                             struct explanation *explanation, GError **error)
{
    explanation->call_count = 1;
    return call_lookup_find_longest_wait(trace, name, &explanation->calls[0],
                                         &explanation->lost_event_count, error) &&
           measure_if_late(trace, explanation, error);
}

static bool explain_two_calls(const struct trace *trace, const char *const names[2],
                              struct explanation *explanation, GError **error)
{
    struct call_match matches[2];
    if (!call_lookup_find_pair(trace, names, matches, &explanation->lost_event_count, error))
        return false;
    explanation->call_count = 2;
    explanation->is_reversed = matches[0].loop == matches[1].loop
                                   ? matches[1].call.number < matches[0].call.number
                                   : matches[1].call.started_ns < matches[0].call.started_ns;
    explanation->calls[0] = matches[explanation->is_reversed];
    explanation->calls[1] = matches[!explanation->is_reversed];
    return measure_if_late(trace, explanation, error) &&
           explain_order(trace, explanation->calls, &explanation->order, error);
}

/* Returns the same time origin as `analysis.start_ns`, without a full analysis. */
static uint64_t find_start_ns(const struct trace *trace)
{
    uint64_t start_ns = UINT64_MAX;
    for (guint i = 0; i < trace->loops->len; i++) {
        g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, trace_get_loop(trace, i));
        const struct timeline_entry *entries;
        ssize_t count = timeline_reader_read(reader, &entries, nullptr);
        for (ssize_t j = 0; j < count; j++)
            if (timeline_entry_changes_state(&entries[j]) && entries[j].time_ns)
                start_ns = MIN(start_ns, entries[j].time_ns);
    }
    return start_ns;
}

bool explain_calls(const struct trace *trace, const char *const names[2],
                   struct explanation *explanation, GError **error)
{
    *explanation = (struct explanation){.start_ns = find_start_ns(trace)};
    return names[1] ? explain_two_calls(trace, names, explanation, error)
                    : explain_one_call(trace, names[0], explanation, error);
}
