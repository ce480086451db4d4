#include "arrivals.h"

enum {
    MAX_BACKLOG = 1 << 16,
};

static void descriptor_free(struct descriptor *descriptor)
{
    g_array_unref(descriptor->arrivals);
    g_free(descriptor);
}

GHashTable *descriptor_table_new(void)
{
    return g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)descriptor_free);
}

struct descriptor *descriptor_table_get(GHashTable *descriptors, uint32_t fd)
{
    struct descriptor *descriptor = g_hash_table_lookup(descriptors, GUINT_TO_POINTER(fd));
    if (!descriptor) {
        descriptor = g_new0(struct descriptor, 1);
        descriptor->arrivals = g_array_new(false, true, sizeof(uint64_t));
        g_hash_table_insert(descriptors, GUINT_TO_POINTER(fd), descriptor);
    }
    return descriptor;
}

/* `backlog` corrects the count: another process may accept, or the attach may have been late. */
void descriptor_add_arrival(struct descriptor *descriptor, uint64_t time_ns, uint32_t backlog)
{
    GArray *arrivals = descriptor->arrivals;
    guint earlier_count = CLAMP(backlog, 1, MAX_BACKLOG) - 1;
    guint observed_count = MIN(arrivals->len - descriptor->first_index, earlier_count);
    descriptor->first_index = arrivals->len - observed_count;
    descriptor->unobserved_count = earlier_count - observed_count;
    if (descriptor->first_index > arrivals->len / 2) {
        g_array_remove_range(arrivals, 0, descriptor->first_index);
        descriptor->first_index = 0;
    }
    g_array_append_val(arrivals, time_ns);
}

void descriptor_clear_arrivals(struct descriptor *descriptor)
{
    descriptor->first_index = descriptor->arrivals->len;
    descriptor->unobserved_count = 0;
}

uint64_t descriptor_peek_arrival(const struct descriptor *descriptor)
{
    return descriptor_get_backlog(descriptor) && !descriptor->unobserved_count
               ? g_array_index(descriptor->arrivals, uint64_t, descriptor->first_index)
               : 0;
}

uint64_t descriptor_pop_arrival(struct descriptor *descriptor)
{
    uint64_t time_ns = descriptor_peek_arrival(descriptor);
    if (descriptor->unobserved_count)
        descriptor->unobserved_count--;
    else
        descriptor->first_index += descriptor_get_backlog(descriptor) > 0;
    return time_ns;
}
