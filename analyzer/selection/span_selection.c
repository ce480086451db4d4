/*
 * Each loop is read twice. The first pass sums its load, and finds the span indexes of its stalls.
 * The span limit is then divided among the starts and ends of the stalls, and the second pass
 * retains the spans in the resulting index ranges. It also retains the calls that were pending
 * there and ran later: those are the delayed callbacks, and the queue contents of a replay.
 */
#include "span_selection.h"

#include "detail_allocator.h"

enum {
    STALL_WEIGHT = 1,
    MIN_FINDING_WEIGHT = 16,
    TOP_FINDING_WEIGHT = 256,
};

struct selection_pass {
    struct loop_selection *loop;
    struct detail_allocator *allocator;
    const GArray *index_ranges;
    guint range_index;       /* of the current or next range */
    uint64_t span_index;     /* of the next span */
    uint64_t now_ns;         /* the latest end so far */
    uint64_t pending_budget; /* how many more pending spans may be retained */
};

static void add_stall_timestamps(struct detail_allocator *allocator,
                                 const struct loop_selection *loop,
                                 const struct timeline_marker *stall, uint32_t weight)
{
    if (!stall->finding || stall->loop != loop->index)
        return;
    detail_allocator_add_timestamp(allocator, stall->range.start_ns, weight);
    detail_allocator_add_timestamp(allocator, stall->range.end_ns, weight);
}

static void add_timestamps(const struct timeline_selection *selection,
                           const struct loop_selection *loop, uint32_t max_findings,
                           struct detail_allocator *allocator)
{
    detail_allocator_add_timestamp(allocator, loop->range.start_ns, MIN_FINDING_WEIGHT);
    for (guint i = 0; i < selection->stalls.markers->len; i++)
        add_stall_timestamps(allocator, loop, marker_list_get(&selection->stalls, i), STALL_WEIGHT);
    for (guint rank = 0; rank < max_findings; rank++)
        add_stall_timestamps(allocator, loop, &selection->worst_stalls[rank],
                             MAX(TOP_FINDING_WEIGHT / (rank + 1), MIN_FINDING_WEIGHT));
}

/* A visited span that starts after the window is only pending in it. */
static bool starts_in_window(const struct loop_selection *loop, const struct span *span)
{
    return span->range.start_ns <= loop->range.end_ns;
}

static void count_span(const struct span *span, void *data)
{
    const struct selection_pass *pass = data;
    struct loop_selection *loop = pass->loop;
    load_add(&loop->load, loop->summary->loop, span);
    if (span->kind == SPAN_SAMPLE || !starts_in_window(loop, span))
        return;
    detail_allocator_count_span(pass->allocator, span->range.end_ns);
    loop->call_count += span->kind == SPAN_CALL;
}

static void retain_span(struct loop_selection *loop, const struct span *span)
{
    if (span->kind == SPAN_CALL)
        g_array_append_vals(loop->calls, &span->entry->call, 1);
    else if (span->kind == SPAN_NOT_RUN)
        g_array_append_vals(loop->calls_not_run, &span->entry->call, 1);
    else if (span->kind == SPAN_JOB)
        g_array_append_vals(loop->jobs, &span->entry->job, 1);
    else
        g_array_append_vals(loop->iterations, &span->range, 1);
}

static struct detail_range *get_detail(const struct loop_selection *loop, guint index)
{
    return &g_array_index(loop->details, struct detail_range, index);
}

/* Counts a span of the window. Returns whether it is in one of `pass->index_ranges`. */
static bool extends_detail(struct selection_pass *pass, const struct span *span)
{
    struct loop_selection *loop = pass->loop;
    uint64_t index = pass->span_index++;
    uint64_t before_ns = pass->now_ns;
    pass->now_ns = CLAMP(span->range.end_ns, before_ns, loop->range.end_ns);
    if (pass->range_index == pass->index_ranges->len)
        return false;
    struct index_range index_range =
        g_array_index(pass->index_ranges, struct index_range, pass->range_index);
    if (index < index_range.first)
        return false;
    if (index == index_range.first) {
        g_array_append_vals(loop->details, &(struct detail_range){{before_ns}}, 1);
        pass->pending_budget += index_range.end - index_range.first;
    }
    get_detail(loop, loop->details->len - 1)->range.end_ns =
        pass->span_index == pass->allocator->span_count ? loop->range.end_ns : pass->now_ns;
    pass->range_index += pass->span_index == index_range.end;
    return true;
}

/* Whether `span` was pending in a detail range and fits the budget. Flags the range if not. */
static bool admits_pending(struct selection_pass *pass, const struct span *span)
{
    for (guint i = pass->loop->details->len; i-- > 0;) {
        struct detail_range *detail = get_detail(pass->loop, i);
        if (span->pending_ns > detail->range.end_ns)
            break;
        if (pass->pending_budget) {
            pass->pending_budget--;
            return true;
        }
        detail->omits_pending_calls = true;
    }
    return false;
}

static void collect_span(const struct span *span, void *data)
{
    struct selection_pass *pass = data;
    struct loop_selection *loop = pass->loop;
    if (span->kind == SPAN_SAMPLE)
        return;
    bool is_kept = starts_in_window(loop, span) &&
                   (extends_detail(pass, span) || load_excludes_span(&loop->load, span));
    if (is_kept || admits_pending(pass, span))
        retain_span(loop, span);
}

static bool count_spans(const struct timeline_selection *selection, struct loop_selection *loop,
                        struct detail_allocator *allocator, GError **error)
{
    bool succeeded = visit_spans(selection->analysis->trace, loop->index, loop->range, count_span,
                                 &(struct selection_pass){loop, allocator}, error);
    load_finish(&loop->load);
    return succeeded;
}

static bool collect_spans(const struct timeline_selection *selection, struct selection_pass pass,
                          uint64_t scale, GError **error)
{
    struct loop_selection *loop = pass.loop;
    g_autoptr(GArray) index_ranges = detail_allocator_get_ranges(pass.allocator, scale);
    pass.index_ranges = index_ranges;
    pass.now_ns = loop->range.start_ns;
    if (pass.allocator->span_count == 0)
        g_array_append_vals(loop->details, &(struct detail_range){loop->range}, 1);
    if (!visit_spans(selection->analysis->trace, loop->index, loop->range, collect_span, &pass,
                     error))
        return false;
    loop->is_complete =
        loop->details->len == 1 && !get_detail(loop, 0)->omits_pending_calls &&
        time_range_get_length(get_detail(loop, 0)->range) == time_range_get_length(loop->range);
    return true;
}

bool select_spans(const struct timeline_selection *selection, struct selection_limits limits,
                  GError **error)
{
    guint count = selection->loops->len;
    g_autofree struct detail_allocator *allocators = g_new0(struct detail_allocator, count);
    bool succeeded = true;
    uint64_t spare_spans = limits.max_spans;
    for (guint i = 0; succeeded && i < count; i++) {
        add_timestamps(selection, timeline_selection_get_loop(selection, i), limits.max_findings,
                       &allocators[i]);
        succeeded = count_spans(selection, timeline_selection_get_loop(selection, i),
                                &allocators[i], error);
        spare_spans -= MIN(spare_spans, allocators[i].span_count);
    }
    uint64_t scale =
        succeeded ? detail_allocator_fit_scale(allocators, count, limits.max_spans) : 0;
    for (guint i = 0; i < count; i++) {
        struct selection_pass pass = {timeline_selection_get_loop(selection, i), &allocators[i],
                                      .pending_budget = spare_spans / count};
        succeeded = succeeded && collect_spans(selection, pass, scale, error);
        detail_allocator_clear(&allocators[i]);
    }
    return succeeded;
}
