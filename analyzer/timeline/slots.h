/* The callbacks that a loop has scheduled, by slot. No larger than the loop's own table. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    SLOTS_PER_PAGE = 64,
};

struct slot {
    uint64_t scheduled_ns;
    uint64_t parent;
    uint64_t ready_ns; /* 0 if unknown, or if it is not waiting */
    uint64_t last_started_ns;
    uint64_t detail;    /* a timer's delay, or when a job's work began */
    uint32_t work_site; /* of a job, plus 1 */
    uint32_t site;
    uint32_t parent_site;
    uint32_t epoch; /* the slot is valid only in this epoch; 0 is never valid */
    bool has_site;
};

struct slot_table {
    GHashTable *pages;
    uint32_t cached_page_number;
    struct slot *cached_page;
};

void slot_table_init(struct slot_table *slots);
void slot_table_clear(struct slot_table *slots);
void slot_table_load_page(struct slot_table *slots, uint32_t page_number);
void slot_table_foreach(const struct slot_table *slots, void (*visit)(const struct slot *, void *),
                        void *data);

static inline struct slot *slot_table_get(struct slot_table *slots, uint32_t number)
{
    if (G_UNLIKELY(number / SLOTS_PER_PAGE != slots->cached_page_number))
        slot_table_load_page(slots, number / SLOTS_PER_PAGE);
    return &slots->cached_page[number % SLOTS_PER_PAGE];
}
