#include "callbacks.h"

#include "common/base/compare.h"

struct callback_table {
    const struct trace *trace;
    GHashTable *by_frame_and_queue;
    GHashTable *parent_edges; /* a set of struct parent_edge */
    GPtrArray *callbacks;
};

struct parent_edge {
    struct callback *callback;
    const struct frame *parent;
    guint index; /* in callback->parents */
};

static guint hash_edge(const void *key)
{
    const struct parent_edge *edge = key;
    return g_direct_hash(edge->callback) * 31 + g_direct_hash(edge->parent);
}

static gboolean are_edges_equal(const void *a, const void *b)
{
    const struct parent_edge *first = a;
    const struct parent_edge *second = b;
    return first->callback == second->callback && first->parent == second->parent;
}

void call_times_merge(struct call_times *destination, const struct call_times *source)
{
    histogram_merge(&destination->run, &source->run);
    histogram_merge(&destination->wait, &source->wait);
    destination->bounded_wait_count += source->bounded_wait_count;
    destination->largest_bound_ns = MAX(destination->largest_bound_ns, source->largest_bound_ns);
}

void call_times_clear(struct call_times *times)
{
    histogram_clear(&times->run);
    histogram_clear(&times->wait);
    *times = (struct call_times){};
}

void callback_reset_times(struct callback *callback)
{
    call_times_clear(&callback->times);
    histogram_clear(&callback->pool_queued);
    histogram_clear(&callback->pool_working);
}

static void callback_free(struct callback *callback)
{
    callback_reset_times(callback);
    g_array_unref(callback->origins);
    g_array_unref(callback->parents);
    g_free(callback);
}

struct callback_table *callback_table_new(const struct trace *trace)
{
    struct callback_table table = {
        trace, g_hash_table_new(nullptr, nullptr),
        g_hash_table_new_full(hash_edge, are_edges_equal, g_free, nullptr),
        g_ptr_array_new_with_free_func((GDestroyNotify)callback_free)};
    return g_memdup2(&table, sizeof table);
}

struct callback *callback_table_get(struct callback_table *table, const struct site *site)
{
    enum source source = site->source == SOURCE_JOIN ? SOURCE_OTHER : site->source;
    void *key = GSIZE_TO_POINTER(
        ((size_t)site->callback * QUEUE_COUNT + site->queue) * SOURCE_COUNT + source);
    struct callback *callback = g_hash_table_lookup(table->by_frame_and_queue, key);
    if (!callback) {
        callback = g_new0(struct callback, 1);
        callback->frame = trace_get_frame(table->trace, site->callback);
        callback->queue = site->queue;
        callback->source = source;
        callback->origins = g_array_new(false, false, sizeof(struct call_origin));
        callback->parents = g_array_new(false, false, sizeof(struct call_origin));
        g_hash_table_insert(table->by_frame_and_queue, key, callback);
        g_ptr_array_add(table->callbacks, callback);
    }
    return callback;
}

void callback_table_count_origin(struct callback_table *table, const struct site *site,
                                 uint64_t count)
{
    struct call_origin origin = {trace_get_frame(table->trace, site->scheduler), count};
    if (count)
        g_array_append_val(callback_table_get(table, site)->origins, origin);
}

void callback_table_count_parent(struct callback_table *table, struct callback *callback,
                                 const struct frame *parent, uint64_t count)
{
    struct parent_edge key = {callback, parent, callback->parents->len};
    const struct parent_edge *edge = g_hash_table_lookup(table->parent_edges, &key);
    if (edge) {
        g_array_index(callback->parents, struct call_origin, edge->index).count += count;
    } else {
        g_hash_table_add(table->parent_edges, g_memdup2(&key, sizeof key));
        g_array_append_vals(callback->parents, &(struct call_origin){parent, count}, 1);
    }
}

const GArray *callback_get_schedulers(const struct callback *callback)
{
    if (callback->queue == QUEUE_MAIN)
        return nullptr;
    if (callback->origins->len &&
        !frame_is_synthetic(g_array_index(callback->origins, struct call_origin, 0).frame))
        return callback->origins;
    return callback->parents->len ? callback->parents : nullptr;
}

void callback_table_foreach(struct callback_table *table, GFunc visit, void *data)
{
    g_ptr_array_foreach(table->callbacks, visit, data);
}

static int compare_origins_by_location(const void *a, const void *b)
{
    const struct frame *first = ((const struct call_origin *)a)->frame;
    const struct frame *second = ((const struct call_origin *)b)->frame;
    int order = g_strcmp0(first->function, second->function);
    order = order ? order : g_strcmp0(first->file, second->file);
    return order ? order : compare_ascending(first->line, second->line);
}

static int compare_origins_by_count(const void *a, const void *b)
{
    return compare_descending(((const struct call_origin *)a)->count,
                              ((const struct call_origin *)b)->count);
}

/* Merges origins by source line: inlining and multiple loops give one line many sites. */
static void merge_origins(GArray *origins)
{
    g_array_sort(origins, compare_origins_by_location);
    struct call_origin *elements = (struct call_origin *)origins->data;
    guint kept_count = 0;
    for (guint i = 0; i < origins->len; i++) {
        if (kept_count > 0 &&
            compare_origins_by_location(&elements[kept_count - 1], &elements[i]) == 0)
            elements[kept_count - 1].count += elements[i].count;
        else
            elements[kept_count++] = elements[i];
    }
    g_array_sort(g_array_set_size(origins, kept_count), compare_origins_by_count);
}

static int compare_by_run_time(const void *a, const void *b)
{
    const struct histogram *first = &(*(struct callback *const *)a)->times.run;
    const struct histogram *second = &(*(struct callback *const *)b)->times.run;
    int order = compare_descending(first->total_ns, second->total_ns);
    return order ? order : compare_descending(first->count, second->count);
}

GPtrArray *callback_table_finish(struct callback_table *table)
{
    GPtrArray *callbacks = table->callbacks;
    g_ptr_array_sort(callbacks, compare_by_run_time);
    for (guint i = 0; i < callbacks->len; i++) {
        struct callback *callback = callbacks->pdata[i];
        callback->index = i;
        merge_origins(callback->origins);
        merge_origins(callback->parents);
    }
    g_hash_table_unref(table->by_frame_and_queue);
    g_hash_table_unref(table->parent_edges);
    g_free(table);
    return callbacks;
}
