#include "snapshot_totals.h"

#include "common/base/compare.h"

static void free_loop_totals(void *data)
{
    g_autofree struct loop_totals *loop = data;
    g_free(loop->process_name);
}

void snapshot_totals_init(struct snapshot_totals *totals, uint64_t start_ns)
{
    *totals = (struct snapshot_totals){
        start_ns, start_ns,
        .loops = g_hash_table_new_full(nullptr, nullptr, nullptr, free_loop_totals)};
}

void snapshot_totals_clear(struct snapshot_totals *totals)
{
    g_hash_table_unref(totals->loops);
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        call_times_clear(&totals->queues[queue]);
}

static void add_loop(struct snapshot_totals *totals, const struct loop_snapshot *loop_snapshot,
                     bool may_resume)
{
    const struct trace_loop *source = loop_snapshot->loop;
    struct loop_totals *loop = g_hash_table_lookup(totals->loops, GUINT_TO_POINTER(source->tid));
    if (!loop) {
        *(loop = g_new(struct loop_totals, 1)) =
            (struct loop_totals){source->pid, source->tid, g_strdup(source->process_name)};
        g_hash_table_insert(totals->loops, GUINT_TO_POINTER(source->tid), loop);
    }
    loop->has_ended = loop_snapshot->has_ended && !may_resume;
    loop_times_add(&loop->times, &loop_snapshot->times);
    loop_times_add(&totals->times, &loop_snapshot->times);
}

void snapshot_totals_add(struct snapshot_totals *totals, const struct snapshot *snapshot)
{
    totals->end_ns = MAX(totals->end_ns, snapshot->time_ns);
    totals->lost_event_count += snapshot->lost_event_count;
    totals->stall_count += snapshot_count_new_stalls(snapshot, FINDING_KIND_COUNT);
    for (guint i = 0; i < snapshot->loops->len; i++)
        add_loop(totals, snapshot_get_loop(snapshot, i), snapshot->is_last);
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        call_times_merge(&totals->queues[queue], &snapshot->queues[queue]);
        totals->waiting[queue] = snapshot->waiting[queue];
    }
}

double snapshot_totals_get_queue_depth(const struct snapshot_totals *totals, enum queue queue)
{
    /* The first snapshot also covers the time that the attach took. */
    uint64_t observed_ns = totals->times.observed_ns / MAX(g_hash_table_size(totals->loops), 1);
    uint64_t length_ns = MAX(totals->end_ns - totals->start_ns, observed_ns);
    return length_ns ? (double)totals->queues[queue].wait.total_ns / (double)length_ns : 0;
}

static int compare_by_busy_time(const void *a, const void *b)
{
    const struct loop_totals *first = a;
    const struct loop_totals *second = b;
    return compare_descending(first->times.busy_ns, second->times.busy_ns)
               ?: compare_ascending(first->tid, second->tid);
}

GList *snapshot_totals_list_loops(const struct snapshot_totals *totals)
{
    GHashTableIter loops;
    GList *running = nullptr;
    g_hash_table_iter_init(&loops, totals->loops);
    for (struct loop_totals *loop; g_hash_table_iter_next(&loops, nullptr, (void **)&loop);)
        if (!loop->has_ended)
            running = g_list_prepend(running, loop);
    return g_list_sort(running, compare_by_busy_time);
}
