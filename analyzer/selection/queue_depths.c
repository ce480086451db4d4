#include "queue_depths.h"

#include "common/base/compare.h"

static int compare_by_time(const void *a, const void *b)
{
    return compare_ascending(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void add_depth(GArray *depths, uint64_t time_ns, uint64_t count)
{
    if (depths->len &&
        g_array_index(depths, struct queue_depth, depths->len - 1).time_ns == time_ns)
        g_array_set_size(depths, depths->len - 1);
    g_array_append_vals(depths, &(struct queue_depth){time_ns, count}, 1);
}

GArray *compute_queue_depths(const GArray *calls)
{
    const struct call *elements = (const struct call *)calls->data;
    GArray *depths = g_array_new(false, false, sizeof(struct queue_depth));
    g_autoptr(GArray) arrivals = g_array_sized_new(false, false, sizeof(uint64_t), calls->len);
    for (guint i = 0; i < calls->len; i++)
        g_array_append_vals(arrivals, &elements[i].enqueued_ns, 1);
    g_array_sort(arrivals, compare_by_time);
    const uint64_t *arrivals_ns = (const uint64_t *)arrivals->data;
    for (guint started = 0, arrived = 0; started < calls->len; started++) {
        for (; arrived < calls->len && arrivals_ns[arrived] <= elements[started].started_ns;
             arrived++)
            add_depth(depths, arrivals_ns[arrived], arrived + 1 - started);
        add_depth(depths, elements[started].started_ns, arrived - MIN(arrived, started + 1));
    }
    return depths;
}
