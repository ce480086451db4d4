#include "call_lookup.h"

#include "analyzer/model/loop_profile.h"
#include "analyzer/model/suggest_names.h"
#include "analyzer/timeline/call_order.h"
#include "location_query.h"

struct call_query {
    const char *name;
    uint64_t id;   /* 0 unless the name is an id */
    bool *matches; /* by frame */
    struct call_match *match;
};

struct call_lookup {
    const struct trace *trace;
    struct call_query queries[2];
    bool has_pair;
};

uint64_t call_get_worker_wait_ns(const struct trace *trace, uint32_t loop, const struct call *call)
{
    bool is_job = trace_get_site(trace, loop, call->site)->source == SOURCE_JOB;
    return is_job && call->scheduled_ns && call->work_began_ns > call->scheduled_ns
               ? call->work_began_ns - call->scheduled_ns
               : 0;
}

/* An interpreted main script is at line 1 of its file, where a callback may be too. */
static void exclude_main_scripts(const struct trace *trace, bool *matches)
{
    for (guint i = 0; i < trace->loops->len; i++) {
        const struct trace_loop *loop = trace_get_loop(trace, i);
        for (guint j = 0; j < loop->sites->len; j++) {
            const struct site *site = trace_loop_get_site(loop, j);
            if (site->queue == QUEUE_MAIN && trace_get_frame(trace, site->callback)->language)
                matches[site->callback] = false;
        }
    }
}

static struct call_query create_query(const struct trace *trace, const char *name,
                                      struct call_match *match)
{
    struct call_query query = {name, 0, g_new0(bool, trace->frames->len), match};
    *match = (struct call_match){};
    if (name[0] == '#')
        g_ascii_string_to_unsigned(name + 1, 10, 1, UINT64_MAX, &query.id, nullptr);
    struct location_query location = location_query_parse(name);
    for (guint i = 0; i < trace->frames->len; i++) {
        const struct frame *frame = trace_get_frame(trace, i);
        query.matches[i] = frame_has_name(frame, name) || location_query_matches(&location, frame);
    }
    if (location.line)
        exclude_main_scripts(trace, query.matches);
    return query;
}

static bool matches_query(const struct call_lookup *lookup, int query_index, uint32_t loop,
                          const struct call *call)
{
    const struct call_query *query = &lookup->queries[query_index];
    uint64_t id = compute_call_id(lookup->trace, loop, call->number);
    if (query->id)
        return id == query->id;
    return query->matches[trace_get_site(lookup->trace, loop, call->site)->callback] &&
           id != lookup->queries[!query_index].id;
}

static uint64_t get_total_wait_ns(const struct trace *trace, uint32_t loop, const struct call *call)
{
    return call_get_wait_ns(call) + call_get_worker_wait_ns(trace, loop, call);
}

static void select_call(struct call_match *match, uint32_t loop, const struct call *call)
{
    match->loop = loop;
    match->call = *call;
}

static bool visit_for_longest_wait(uint32_t loop, const struct call *call, void *data)
{
    const struct call_lookup *lookup = data;
    struct call_match *best = lookup->queries[0].match;
    if (matches_query(lookup, 0, loop, call) &&
        (best->count++ == 0 || get_total_wait_ns(lookup->trace, loop, call) >
                                   get_total_wait_ns(lookup->trace, best->loop, &best->call)))
        select_call(best, loop, call);
    return true;
}

static bool visit_for_pair(uint32_t loop, const struct call *call, void *data)
{
    struct call_lookup *lookup = data;
    bool is_assigned = false;
    /* Try the unmatched query first, so that one name given twice selects two calls. */
    for (int attempt = 0, i = lookup->queries[0].match->call.number != 0; attempt < 2;
         attempt++, i = !i) {
        struct call_match *match = lookup->queries[i].match;
        if (!matches_query(lookup, i, loop, call))
            continue;
        match->count++;
        if (!lookup->has_pair && !is_assigned)
            select_call(match, loop, call);
        is_assigned = true;
    }
    lookup->has_pair =
        lookup->queries[0].match->call.number && lookup->queries[1].match->call.number;
    return true;
}

static GPtrArray *list_callback_frames(const struct trace *trace)
{
    GPtrArray *frames = g_ptr_array_new();
    for (guint i = 0; i < trace->loops->len; i++) {
        const struct trace_loop *loop = trace_get_loop(trace, i);
        for (guint j = 0; j < loop->sites->len; j++)
            if (trace_loop_get_site(loop, j)->source != SOURCE_WORK)
                g_ptr_array_add(frames,
                                trace->frames->pdata[trace_loop_get_site(loop, j)->callback]);
    }
    return frames;
}

static char *suggest_callbacks(const struct trace *trace, const char *name)
{
    g_autoptr(GPtrArray) frames = list_callback_frames(trace);
    struct location_query location = location_query_parse(name);
    char *in_file = location_query_suggest(&location, frames);
    if (in_file)
        return in_file;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < frames->len; i++)
        g_ptr_array_add(names, (char *)frame_get_label(frames->pdata[i]));
    return suggest_names(name, names);
}

static bool matches_any_site(const struct trace *trace, const struct call_query *query,
                             bool is_pool_work)
{
    for (guint i = 0; i < trace->loops->len; i++) {
        const struct trace_loop *loop = trace_get_loop(trace, i);
        for (guint j = 0; j < loop->sites->len; j++)
            if ((trace_loop_get_site(loop, j)->source == SOURCE_WORK) == is_pool_work &&
                query->matches[trace_loop_get_site(loop, j)->callback])
                return true;
    }
    return false;
}

static bool matches_any_frame(const struct trace *trace, const struct call_query *query)
{
    return memchr(query->matches, true, trace->frames->len) != nullptr;
}

/* Returns "" if the trace has every microtask. */
static const char *find_omission_note(const struct trace *trace)
{
    const char *note = nullptr;
    for (guint i = 0; !note && i < trace->loops->len; i++)
        note = find_omitted_microtasks_note(trace_get_loop(trace, i));
    return note ?: "";
}

static bool fail_on_name(const struct trace *trace, const struct call_query *query, GError **error)
{
    if (matches_any_site(trace, query, false))
        return set_error(error, FAILURE_INPUT,
                         "%s was scheduled but never ran: it was cleared, or the trace ends first",
                         query->name);
    if (matches_any_site(trace, query, true))
        return set_error(
            error, FAILURE_INPUT,
            "%s runs on the thread pool, not on the loop; name its job's callback instead",
            query->name);
    const char *note = find_omission_note(trace);
    bool is_location = location_query_parse(query->name).line != 0;
    if (!is_location && matches_any_frame(trace, query))
        return set_error(
            error, FAILURE_INPUT,
            "%s is on a stack in this trace, but is not a callback; 'loopscope report' "
            "lists the callbacks%s%s",
            query->name, *note ? ". " : "", note);
    g_autofree char *suggestions = suggest_callbacks(trace, query->name);
    return set_error(error, FAILURE_INPUT, "no callback is %s '%s'%s%s%s%s",
                     is_location ? "defined or resumed at" : "named", query->name,
                     *suggestions ? "; the nearest names are: " : "", suggestions,
                     *note ? ". " : "", note);
}

static bool check_found(const struct call_lookup *lookup, int query_index, GError **error)
{
    const struct call_query *query = &lookup->queries[query_index];
    const struct call_match *other = lookup->queries[!query_index].match;
    if (query->match->count)
        return true;
    if (query->name[0] == '#')
        return set_error(error, FAILURE_INPUT,
                         "the trace has no call %s; 'loopscope report --calls' lists them",
                         query->name);
    if (other && other->count && lookup->queries[!query_index].id &&
        query->matches[trace_get_site(lookup->trace, other->loop, other->call.site)->callback])
        return true; /* its only call is the one that the other query selects */
    return fail_on_name(lookup->trace, query, error);
}

static bool run_lookup(struct call_lookup *lookup, call_visitor visit, uint64_t *lost_event_count,
                       GError **error)
{
    bool is_found =
        visit_calls_in_start_order(lookup->trace, visit, lookup, lost_event_count, error);
    for (int i = 0; i < 2 && lookup->queries[i].name; i++) {
        is_found = is_found && check_found(lookup, i, error);
        g_free(lookup->queries[i].matches);
    }
    return is_found;
}

bool call_lookup_find_longest_wait(const struct trace *trace, const char *name,
                                   struct call_match *match, uint64_t *lost_event_count,
                                   GError **error)
{
    struct call_lookup lookup = {trace, {create_query(trace, name, match)}};
    return run_lookup(&lookup, visit_for_longest_wait, lost_event_count, error);
}

bool call_lookup_find_pair(const struct trace *trace, const char *const names[2],
                           struct call_match match[2], uint64_t *lost_event_count, GError **error)
{
    struct call_lookup lookup = {
        trace,
        {create_query(trace, names[0], &match[0]), create_query(trace, names[1], &match[1])}};
    return run_lookup(&lookup, visit_for_pair, lost_event_count, error) &&
           (lookup.has_pair ||
            set_error(error, FAILURE_INPUT,
                      "%s and %s are the same call; pass one name to explain its wait", names[0],
                      names[1]));
}
