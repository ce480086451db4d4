#include "detail_allocator.h"

#include "common/base/compare.h"

enum {
    SCALE_UNIT = 256, /* fixed point, so that a small weight can give a radius of 0 */
};

struct weighted_timestamp {
    uint64_t time_ns;
    uint64_t span_index; /* of the first span that ends at or after `time_ns` */
    uint32_t weight;
};

void detail_allocator_clear(struct detail_allocator *allocator)
{
    g_clear_pointer(&allocator->timestamps, g_array_unref);
}

void detail_allocator_add_timestamp(struct detail_allocator *allocator, uint64_t time_ns,
                                    uint32_t weight)
{
    if (!allocator->timestamps)
        allocator->timestamps = g_array_new(false, false, sizeof(struct weighted_timestamp));
    g_array_append_vals(allocator->timestamps,
                        &(struct weighted_timestamp){time_ns, UINT64_MAX, weight}, 1);
}

static int compare_by_time(const void *a, const void *b)
{
    return compare_ascending(((const struct weighted_timestamp *)a)->time_ns,
                             ((const struct weighted_timestamp *)b)->time_ns);
}

void detail_allocator_count_span(struct detail_allocator *allocator, uint64_t end_ns)
{
    if (allocator->span_count == 0)
        g_array_sort(allocator->timestamps, compare_by_time);
    struct weighted_timestamp *timestamps =
        (struct weighted_timestamp *)allocator->timestamps->data;
    while (allocator->indexed_count < allocator->timestamps->len &&
           timestamps[allocator->indexed_count].time_ns <= end_ns)
        timestamps[allocator->indexed_count++].span_index = allocator->span_count;
    allocator->span_count++;
}

/* Ranges are added in order of their centers, so a long one may absorb several earlier ones. */
static void add_index_range(GArray *ranges, struct index_range range)
{
    while (ranges->len) {
        struct index_range last = g_array_index(ranges, struct index_range, ranges->len - 1);
        if (last.end < range.first)
            break;
        range = (struct index_range){MIN(last.first, range.first), MAX(last.end, range.end)};
        g_array_set_size(ranges, ranges->len - 1);
    }
    g_array_append_val(ranges, range);
}

GArray *detail_allocator_get_ranges(const struct detail_allocator *allocator, uint64_t scale)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct index_range));
    for (guint i = 0; i < allocator->timestamps->len; i++) {
        const struct weighted_timestamp *timestamp =
            &g_array_index(allocator->timestamps, struct weighted_timestamp, i);
        uint64_t span_index = MIN(timestamp->span_index, allocator->span_count);
        uint64_t radius = timestamp->weight * scale / SCALE_UNIT;
        if (radius)
            add_index_range(ranges,
                            (struct index_range){span_index - MIN(radius, span_index),
                                                 MIN(span_index + radius, allocator->span_count)});
    }
    return ranges;
}

static bool fits_budget(const struct detail_allocator *allocators, guint count, uint64_t scale,
                        uint64_t budget)
{
    uint64_t total = 0;
    for (guint loop = 0; loop < count; loop++) {
        g_autoptr(GArray) ranges = detail_allocator_get_ranges(&allocators[loop], scale);
        const struct index_range *elements = (const struct index_range *)ranges->data;
        for (guint i = 0; i < ranges->len; i++)
            total += elements[i].end - elements[i].first;
    }
    return total <= budget;
}

uint64_t detail_allocator_fit_scale(const struct detail_allocator *allocators, guint count,
                                    uint64_t budget)
{
    uint64_t scale = 0;
    for (uint64_t bit = UINT64_C(1) << g_bit_storage(budget * SCALE_UNIT); bit; bit /= 2)
        if (fits_budget(allocators, count, scale | bit, budget))
            scale |= bit;
    return scale;
}
