/* The join of the kernel's ready times with an agent's calls. */
#include "tests/support/support.h"
#include "tracer/loops/wakeup_table.h"

SUITE(wakeup_table);

static struct wakeup_table *create_table(void)
{
    return defer_free(wakeup_table_new(), (GDestroyNotify)wakeup_table_free);
}

static uint64_t pop_time_ns(struct wakeup_table *table, uint64_t key, uint64_t start_ns,
                            uint64_t end_ns)
{
    return wakeup_table_pop(table, key, (struct time_range){start_ns, end_ns}).time_ns;
}

Test(wakeup_table, stale_and_future_wakeups_are_not_matched)
{
    struct wakeup_table *table = create_table();
    for (uint64_t time_ns = 10; time_ns <= 40; time_ns += 10)
        wakeup_table_add(table, 1, (struct wakeup){time_ns});
    cr_assert_eq(pop_time_ns(table, 2, 0, 100), 0);
    cr_assert_eq(pop_time_ns(table, 1, 15, 35), 20);
    cr_assert_eq(pop_time_ns(table, 1, 15, 35), 30);
    cr_assert_eq(pop_time_ns(table, 1, 15, 35), 0);
    cr_assert_eq(pop_time_ns(table, 1, 45, 50), 0);
    cr_assert_eq(pop_time_ns(table, 1, 0, 50), 0);
}

/* Jobs reuse a few addresses, and the agent's records lag by a random number of jobs. */
Test(wakeup_table, lagging_calls_get_their_own_job_and_a_unique_slot)
{
    enum {
        JOB_COUNT = 5000,
        MAX_LAG = 50,
    };
    struct wakeup_table *table = create_table();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) live_slots = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) all_slots = g_hash_table_new(nullptr, nullptr);
    uint64_t keys[JOB_COUNT];
    for (uint64_t added = 0, popped = 0; popped < JOB_COUNT;) {
        if (added < JOB_COUNT &&
            (added == popped || (added - popped < MAX_LAG && g_rand_boolean(random)))) {
            uint32_t slot = wakeup_table_acquire_slot(table);
            cr_assert(g_hash_table_add(live_slots, GUINT_TO_POINTER(slot)));
            g_hash_table_add(all_slots, GUINT_TO_POINTER(slot));
            keys[added] = g_rand_int_range(random, 1, 5);
            wakeup_table_add(table, keys[added], (struct wakeup){added + 1, slot});
            added++;
        } else {
            struct wakeup wakeup = wakeup_table_pop(table, keys[popped], TIME_RANGE_ALL);
            cr_assert_eq(wakeup.time_ns, ++popped);
            cr_assert(g_hash_table_remove(live_slots, GUINT_TO_POINTER(wakeup.slot)));
        }
    }
    cr_assert_leq(g_hash_table_size(all_slots), MAX_LAG);
}
