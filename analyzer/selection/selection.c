#include "selection.h"

#include "common/base/compare.h"
#include "span_selection.h"

/* The sort key of a loop. */
struct loop_rank {
    uint32_t index;
    uint32_t best_rank; /* of the findings whose worst stall it has */
    uint64_t worst_stall_ns;
    uint64_t busy_ns;
};

static void find_worst_stalls(struct timeline_selection *selection, uint32_t max_findings)
{
    const struct marker_list *markers = &selection->analysis->stall_markers;
    selection->worst_stalls = g_new0(struct timeline_marker, max_findings);
    for (guint i = 0; i < markers->markers->len; i++) {
        const struct timeline_marker *stall = marker_list_get(markers, i);
        guint rank = stall->finding->index;
        if (rank < max_findings &&
            time_range_get_length(time_range_intersect(stall->range, selection->window)) &&
            time_range_get_length(stall->range) >
                time_range_get_length(selection->worst_stalls[rank].range))
            selection->worst_stalls[rank] = *stall;
    }
}

static int compare_loop_ranks(const void *a, const void *b)
{
    const struct loop_rank *first = a;
    const struct loop_rank *second = b;
    int order = compare_ascending(first->best_rank, second->best_rank);
    order = order ? order : compare_descending(first->worst_stall_ns, second->worst_stall_ns);
    return order ? order : compare_descending(first->busy_ns, second->busy_ns);
}

static GArray *rank_loops(const struct timeline_selection *selection, uint32_t max_findings)
{
    GArray *ranks = g_array_new(false, false, sizeof(struct loop_rank));
    for (guint i = 0; i < selection->analysis->loops->len; i++) {
        struct loop_rank loop_rank = {i, max_findings, 0,
                                      analysis_get_loop(selection->analysis, i)->activity.busy_ns};
        g_array_append_val(ranks, loop_rank);
    }
    struct loop_rank *elements = (struct loop_rank *)ranks->data;
    for (guint i = 0; i < selection->stalls.markers->len; i++) {
        const struct timeline_marker *stall = marker_list_get(&selection->stalls, i);
        uint64_t *worst_ns = &elements[stall->loop].worst_stall_ns;
        *worst_ns = MAX(*worst_ns, time_range_get_length(stall->range));
    }
    for (guint rank = max_findings; rank-- > 0;)
        if (selection->worst_stalls[rank].finding)
            elements[selection->worst_stalls[rank].loop].best_rank = rank;
    g_array_sort(ranks, compare_loop_ranks);
    return ranks;
}

static void add_loop(struct timeline_selection *selection, uint32_t index, struct time_range range)
{
    struct loop_selection loop = {
        index,
        analysis_get_loop(selection->analysis, index),
        range,
        .details = g_array_new(false, false, sizeof(struct detail_range)),
        .calls = g_array_new(false, false, sizeof(struct call)),
        .calls_not_run = g_array_new(false, false, sizeof(struct call)),
        .iterations = g_array_new(false, false, sizeof(struct time_range)),
        .jobs = g_array_new(false, false, sizeof(struct job)),
    };
    load_init(&loop.load, range);
    g_array_append_val(selection->loops, loop);
}

static void clear_loop(void *data)
{
    struct loop_selection *loop = data;
    g_array_unref(loop->details);
    g_array_unref(loop->calls);
    g_array_unref(loop->calls_not_run);
    g_array_unref(loop->iterations);
    g_array_unref(loop->jobs);
    load_clear(&loop->load);
}

static void choose_loops(struct timeline_selection *selection, struct selection_limits limits)
{
    g_autoptr(GArray) ranks = rank_loops(selection, limits.max_findings);
    struct time_range window = selection->window;
    for (guint i = 0; i < ranks->len; i++) {
        uint32_t index = g_array_index(ranks, struct loop_rank, i).index;
        const struct activity *activity = &analysis_get_loop(selection->analysis, index)->activity;
        struct time_range lifetime = {activity->first_ns, activity->last_ns};
        if (lifetime.start_ns <= window.end_ns && lifetime.end_ns >= window.start_ns &&
            selection->loop_count++ < limits.max_loops)
            add_loop(selection, index, time_range_intersect(lifetime, window));
    }
}

struct timeline_selection *timeline_selection_new(const struct analysis *analysis,
                                                  struct time_range window,
                                                  struct selection_limits limits, GError **error)
{
    g_autoptr(timeline_selection_t) selection = g_new(struct timeline_selection, 1);
    *selection = (struct timeline_selection){
        analysis, window, .loops = g_array_new(false, false, sizeof(struct loop_selection))};
    g_array_set_clear_func(selection->loops, clear_loop);
    marker_list_init(&selection->stalls, limits.max_markers);
    marker_list_init(&selection->gaps, limits.max_markers);
    marker_list_add_within(&selection->stalls, &analysis->stall_markers, window);
    marker_list_add_within(&selection->gaps, &analysis->gap_markers, window);
    find_worst_stalls(selection, limits.max_findings);
    for (guint rank = 0; rank < limits.max_findings; rank++) {
        const struct timeline_marker *worst = &selection->worst_stalls[rank];
        if (worst->finding && time_range_get_length(worst->range) < selection->stalls.min_length_ns)
            g_array_append_vals(selection->stalls.markers, worst, 1);
    }
    choose_loops(selection, limits);
    return select_spans(selection, limits, error) ? g_steal_pointer(&selection) : nullptr;
}

void timeline_selection_free(struct timeline_selection *selection)
{
    if (!selection)
        return;
    marker_list_clear(&selection->stalls);
    marker_list_clear(&selection->gaps);
    g_free(selection->worst_stalls);
    g_array_unref(selection->loops);
    g_free(selection);
}

bool timeline_selection_is_complete(const struct timeline_selection *selection)
{
    for (guint i = 0; i < selection->loops->len; i++)
        if (!timeline_selection_get_loop(selection, i)->is_complete)
            return false;
    return true;
}
