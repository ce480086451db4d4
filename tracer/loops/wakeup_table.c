#include "wakeup_table.h"

#include "common/trace/event.h"

#include <glib.h>

enum {
    MAX_WAKEUPS = 1 << 18, /* no agent reports the callbacks of some handles */
};

struct wakeup_table {
    GHashTable *queues; /* GQueue of struct wakeup, by key */
    size_t count;
    GArray *free_slots;
    uint32_t next_slot;
};

struct wakeup_table *wakeup_table_new(void)
{
    struct wakeup_table table = {
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_queue_free),
        .free_slots = g_array_new(false, false, sizeof(uint32_t)), SYNTHETIC_WAKEUP_SLOT + 1};
    return g_memdup2(&table, sizeof table);
}

uint32_t wakeup_table_acquire_slot(struct wakeup_table *table)
{
    GArray *slots = table->free_slots;
    if (slots->len == 0)
        return table->next_slot++;
    uint32_t slot = g_array_index(slots, uint32_t, slots->len - 1);
    g_array_set_size(slots, slots->len - 1);
    return slot;
}

void wakeup_table_release_slot(struct wakeup_table *table, uint32_t slot)
{
    if (slot)
        g_array_append_val(table->free_slots, slot);
}

static struct wakeup pop_oldest(struct wakeup_table *table, GQueue *queue)
{
    g_autofree struct wakeup *wakeup = g_queue_pop_head(queue);
    wakeup_table_release_slot(table, wakeup->slot);
    table->count--;
    return *wakeup;
}

static gboolean drain_queue(void *key, void *queue, void *table)
{
    while (!g_queue_is_empty(queue))
        pop_oldest(table, queue);
    return true;
}

void wakeup_table_free(struct wakeup_table *table)
{
    g_hash_table_foreach_remove(table->queues, drain_queue, table);
    g_hash_table_unref(table->queues);
    g_array_unref(table->free_slots);
    g_free(table);
}

void wakeup_table_add(struct wakeup_table *table, uint64_t key, struct wakeup wakeup)
{
    if (table->count >= MAX_WAKEUPS)
        g_hash_table_foreach_remove(table->queues, drain_queue, table);
    GQueue *queue = g_hash_table_lookup(table->queues, GSIZE_TO_POINTER(key));
    if (!queue)
        g_hash_table_insert(table->queues, GSIZE_TO_POINTER(key), queue = g_queue_new());
    g_queue_push_tail(queue, g_memdup2(&wakeup, sizeof wakeup));
    table->count++;
}

struct wakeup wakeup_table_pop(struct wakeup_table *table, uint64_t key, struct time_range range)
{
    GQueue *queue = g_hash_table_lookup(table->queues, GSIZE_TO_POINTER(key));
    struct wakeup wakeup = {};
    if (!queue)
        return wakeup;
    for (const struct wakeup *oldest; wakeup.time_ns <= range.start_ns &&
                                      (oldest = g_queue_peek_head(queue)) &&
                                      oldest->time_ns <= range.end_ns;)
        wakeup = pop_oldest(table, queue);
    if (g_queue_is_empty(queue))
        g_hash_table_remove(table->queues, GSIZE_TO_POINTER(key));
    return wakeup.time_ns > range.start_ns ? wakeup : (struct wakeup){};
}
