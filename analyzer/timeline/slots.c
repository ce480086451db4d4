#include "slots.h"

void slot_table_init(struct slot_table *slots)
{
    slots->pages = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    slot_table_load_page(slots, 0);
}

void slot_table_clear(struct slot_table *slots)
{
    g_hash_table_unref(slots->pages);
}

void slot_table_load_page(struct slot_table *slots, uint32_t page_number)
{
    slots->cached_page_number = page_number;
    slots->cached_page = g_hash_table_lookup(slots->pages, GUINT_TO_POINTER(page_number));
    if (!slots->cached_page) {
        slots->cached_page = g_new0(struct slot, SLOTS_PER_PAGE);
        g_hash_table_insert(slots->pages, GUINT_TO_POINTER(page_number), slots->cached_page);
    }
}

void slot_table_foreach(const struct slot_table *slots, void (*visit)(const struct slot *, void *),
                        void *data)
{
    GHashTableIter pages;
    g_hash_table_iter_init(&pages, slots->pages);
    for (void *page; g_hash_table_iter_next(&pages, nullptr, &page);)
        for (unsigned i = 0; i < SLOTS_PER_PAGE; i++)
            visit((struct slot *)page + i, data);
}
