/*
 * Off-CPU time is known exactly. The rest of a stall was on the CPU and is divided among that
 * stall's samples, so the stack times add up to the stalled time at any sampling rate.
 */
#include "flame_graph.h"

#include "analyzer/model/stacks.h"
#include "analyzer/stalls/stack_profile.h"
#include "common/base/compare.h"
#include "spans.h"

struct flame_graph_builder {
    GHashTable *stack_times;
    const struct timeline_marker *stall; /* the current stall */
    const struct timeline_marker *end;   /* of this loop's stalls */
    struct stack_profile profile;
};

static guint hash_stack_time(const void *key)
{
    const struct stack_time *stack_time = key;
    return stack_time->stack * FLAME_STATE_COUNT + stack_time->state +
           g_direct_hash(stack_time->fallback_frame);
}

static gboolean are_stack_times_equal(const void *a, const void *b)
{
    const struct stack_time *first = a;
    const struct stack_time *second = b;
    return first->state == second->state && first->stack == second->stack &&
           first->fallback_frame == second->fallback_frame &&
           g_strcmp0(first->syscall, second->syscall) == 0;
}

static void add_stack_time(const struct flame_graph_builder *builder, struct stack_time stack_time)
{
    if (!stack_time.stack && stack_time.state != FLAME_RUNNABLE)
        stack_time.fallback_frame = builder->stall->finding->worst.cause_frame;
    struct stack_time *existing = g_hash_table_lookup(builder->stack_times, &stack_time);
    if (existing)
        existing->duration_ns += stack_time.duration_ns;
    else if (stack_time.duration_ns)
        g_hash_table_add(builder->stack_times, g_memdup2(&stack_time, sizeof stack_time));
}

static void add_entry(const struct flame_graph_builder *builder,
                      const struct stack_profile_entry *entry, double sample_ns)
{
    const struct off_cpu_reason *reason = entry->reason;
    if (!reason)
        add_stack_time(builder, (struct stack_time){
                                    FLAME_ON_CPU, entry->stack,
                                    .duration_ns = (uint64_t)(sample_ns * (double)entry->weight)});
    else if (off_cpu_state_is_sleep(reason->state))
        add_stack_time(builder, (struct stack_time){FLAME_ASLEEP, entry->stack, nullptr,
                                                    reason->syscall, entry->weight});
    else if (reason->state != OFF_CPU_STOPPED) /* attributed to no stack */
        add_stack_time(builder, (struct stack_time){FLAME_RUNNABLE, .duration_ns = entry->weight});
}

static void close_stall(struct flame_graph_builder *builder)
{
    const struct stack_profile *profile = &builder->profile;
    uint64_t cpu_ns = time_range_get_length(builder->stall->range);
    for (int state = 0; state < OFF_CPU_STATE_COUNT; state++)
        cpu_ns -= MIN(cpu_ns, profile->off_cpu_ns[state]);
    g_autoptr(GList) entries = profile->entries ? g_hash_table_get_keys(profile->entries) : nullptr;
    for (const GList *link = entries; link; link = link->next)
        add_entry(builder, link->data, (double)cpu_ns / (double)MAX(profile->sample_count, 1));
    if (!profile->sample_count)
        add_stack_time(builder, (struct stack_time){FLAME_ON_CPU, .duration_ns = cpu_ns});
    stack_profile_clear(&builder->profile);
    builder->stall++;
}

static void process_span(const struct span *span, void *data)
{
    struct flame_graph_builder *builder = data;
    if (span->kind != SPAN_SAMPLE)
        return;
    while (builder->stall < builder->end && builder->stall->range.end_ns <= span->range.start_ns)
        close_stall(builder);
    if (builder->stall == builder->end || span->range.end_ns < builder->stall->range.start_ns)
        return;
    struct thread_sample clipped = span->entry->sample;
    struct time_range range = time_range_intersect(span->range, builder->stall->range);
    clipped.start_ns = range.start_ns;
    clipped.end_ns = range.end_ns;
    stack_profile_add(&builder->profile, &clipped);
}

static int compare_by_loop_and_time(const void *a, const void *b)
{
    const struct timeline_marker *first = a;
    const struct timeline_marker *second = b;
    int order = compare_ascending(first->loop, second->loop);
    return order ? order : compare_ascending(first->range.start_ns, second->range.start_ns);
}

/* Lists the ranges in which a loop thread was stalled. An overlap belongs to the earlier range. */
static GArray *list_stalls(const struct marker_list *source, struct time_range window)
{
    GArray *stalls = g_array_new(false, false, sizeof(struct timeline_marker));
    for (guint i = 0; i < source->markers->len; i++) {
        struct timeline_marker stall = *marker_list_get(source, i);
        enum finding_kind kind = stall.finding->worst.kind;
        stall.range = time_range_intersect(stall.range, window);
        if (time_range_get_length(stall.range) && kind != FINDING_POOL_SATURATION &&
            kind != FINDING_TIMEOUT_OVERTOOK_REPLY)
            g_array_append_val(stalls, stall);
    }
    g_array_sort(stalls, compare_by_loop_and_time);
    struct timeline_marker *markers = (struct timeline_marker *)stalls->data;
    for (guint i = 1; i < stalls->len; i++)
        if (markers[i].loop == markers[i - 1].loop)
            markers[i].range = time_range_intersect(
                markers[i].range, (struct time_range){markers[i - 1].range.end_ns, UINT64_MAX});
    return stalls;
}

static int compare_by_duration(const void *a, const void *b)
{
    const struct stack_time *first = a;
    const struct stack_time *second = b;
    int order = compare_descending(first->duration_ns, second->duration_ns);
    return order ? order : compare_ascending(first->stack, second->stack);
}

static GArray *sort_stack_times(GHashTable *stack_times)
{
    GArray *sorted = g_array_new(false, false, sizeof(struct stack_time));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, stack_times);
    for (void *stack_time; g_hash_table_iter_next(&iterator, &stack_time, nullptr);)
        g_array_append_vals(sorted, stack_time, 1);
    g_array_sort(sorted, compare_by_duration);
    return sorted;
}

GArray *flame_graph_build(const struct analysis *analysis, struct time_range window, GError **error)
{
    g_autoptr(GArray) stalls = list_stalls(&analysis->stall_markers, window);
    g_autoptr(GHashTable) stack_times =
        g_hash_table_new_full(hash_stack_time, are_stack_times_equal, g_free, nullptr);
    const struct timeline_marker *markers = (const struct timeline_marker *)stalls->data;
    for (guint first = 0, end = 0; first < stalls->len; first = end) {
        while (end < stalls->len && markers[end].loop == markers[first].loop)
            end++;
        struct flame_graph_builder builder = {stack_times, markers + first, markers + end};
        bool succeeded = visit_spans(analysis->trace, markers[first].loop, window, process_span,
                                     &builder, error);
        while (builder.stall < builder.end)
            close_stall(&builder);
        if (!succeeded)
            return nullptr;
    }
    return sort_stack_times(stack_times);
}

GPtrArray *stack_time_get_frames(const struct trace *trace, const struct stack_time *stack_time)
{
    GPtrArray *frames = stack_get_frames(trace, stack_time->stack);
    if (stack_time->fallback_frame)
        g_ptr_array_add(frames, (void *)stack_time->fallback_frame);
    return frames;
}
