#include "top_callbacks.h"

#include "common/base/compare.h"

enum {
    RETAINED_PER_SORT_KEY = 256,
    MAX_CALLBACKS = 2 * SORT_KEY_COUNT * RETAINED_PER_SORT_KEY,
};

struct top_callbacks {
    GHashTable *callbacks; /* a set, of references */
};

static guint hash_callback(const void *key)
{
    const struct top_callback *callback = key;
    return g_str_hash(callback->frame.function) * 31 + callback->frame.line;
}

static gboolean are_callbacks_equal(const void *a, const void *b)
{
    const struct top_callback *first = a;
    const struct top_callback *second = b;
    return first->queue == second->queue && first->frame.line == second->frame.line &&
           first->frame.column == second->frame.column &&
           g_str_equal(first->frame.function, second->frame.function) &&
           g_strcmp0(first->frame.file, second->frame.file) == 0;
}

static void clear_callback(void *callback)
{
    frame_clear(&((struct top_callback *)callback)->frame);
}

static void unref_callback(void *callback)
{
    g_rc_box_release_full(callback, clear_callback);
}

static GHashTable *create_callback_set(void)
{
    return g_hash_table_new_full(hash_callback, are_callbacks_equal, unref_callback, nullptr);
}

struct top_callbacks *top_callbacks_new(void)
{
    return g_memdup2(&(struct top_callbacks){create_callback_set()}, sizeof(struct top_callbacks));
}

void top_callbacks_free(struct top_callbacks *top)
{
    g_hash_table_unref(top->callbacks);
    g_free(top);
}

static void add_calls(struct top_callbacks *top, const struct callback *callback)
{
    struct top_callback key = {*callback->frame, callback->queue};
    struct top_callback *existing = g_hash_table_lookup(top->callbacks, &key);
    if (!existing) {
        key.frame = frame_copy(callback->frame);
        g_hash_table_add(top->callbacks, existing = g_rc_box_dup(sizeof key, &key));
    }
    const struct call_times *times = &callback->times;
    uint64_t *values = existing->values;
    if (times->wait.max_ns > values[SORT_KEY_MAX_WAIT]) {
        values[SORT_KEY_MAX_WAIT] = times->wait.max_ns;
        existing->wait_is_bound = call_times_is_bound(times, MAX_PERCENTILE);
    }
    values[SORT_KEY_MAX_RUN] = MAX(values[SORT_KEY_MAX_RUN], times->run.max_ns);
    values[SORT_KEY_TOTAL_RUN] += times->run.total_ns;
    values[SORT_KEY_CALLS] += times->run.count;
}

static void evict_lowest_ranked(struct top_callbacks *top)
{
    GHashTable *retained = create_callback_set();
    for (int sort_key = 0; sort_key < SORT_KEY_COUNT; sort_key++) {
        g_autoptr(GList) ranked = top_callbacks_sort(top, sort_key);
        const GList *link = ranked;
        for (int i = 0; i < RETAINED_PER_SORT_KEY; i++, link = link->next)
            g_hash_table_add(retained, g_rc_box_acquire(link->data));
    }
    g_hash_table_unref(top->callbacks);
    top->callbacks = retained;
}

void top_callbacks_add(struct top_callbacks *top, const struct snapshot *snapshot)
{
    for (guint i = 0; i < snapshot->callbacks->len; i++)
        add_calls(top, snapshot->callbacks->pdata[i]);
    if (g_hash_table_size(top->callbacks) > MAX_CALLBACKS)
        evict_lowest_ranked(top);
}

static int compare_by_sort_key(const void *a, const void *b, void *sort_key)
{
    const struct top_callback *first = a;
    const struct top_callback *second = b;
    int key = GPOINTER_TO_INT(sort_key);
    return compare_descending(first->values[key], second->values[key])
               ?: strcmp(first->frame.function, second->frame.function);
}

GList *top_callbacks_sort(const struct top_callbacks *top, enum sort_key sort_key)
{
    return g_list_sort_with_data(g_hash_table_get_keys(top->callbacks), compare_by_sort_key,
                                 GINT_TO_POINTER(sort_key));
}
