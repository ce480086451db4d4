#include "address_ranges.h"

enum {
    DIGIT_BITS = 8,
    RADIX = 1 << DIGIT_BITS,
};

GArray *address_ranges_new(void)
{
    return g_array_new(false, false, sizeof(struct address_range));
}

void address_ranges_add(GArray *ranges, struct address_range range)
{
    if (range.start < range.end)
        g_array_append_val(ranges, range);
}

static int compare_range_values(const void *a, const void *b)
{
    const struct address_range *first = a;
    const struct address_range *second = b;
    return (first->value > second->value) - (first->value < second->value);
}

/* One pass of a radix sort. */
static void sort_by_digit(const struct address_range *input, struct address_range *output,
                          guint count, int shift)
{
    guint offsets[RADIX + 1] = {};
    for (guint i = 0; i < count; i++)
        offsets[(input[i].start >> shift) % RADIX + 1]++;
    for (int digit = 1; digit < RADIX; digit++)
        offsets[digit] += offsets[digit - 1];
    for (guint i = 0; i < count; i++)
        output[offsets[(input[i].start >> shift) % RADIX]++] = input[i];
}

/* A comparison sort of Node's symbols would take as long as a short script runs. */
void address_ranges_sort(GArray *ranges)
{
    struct address_range *elements = (struct address_range *)ranges->data;
    g_autofree struct address_range *scratch = g_new(struct address_range, ranges->len);
    uint64_t varying_bits = 0;
    for (guint i = 0; i < ranges->len; i++)
        varying_bits |= elements[i].start ^ elements[0].start;
    for (int shift = 0; shift < 64 && varying_bits >> shift; shift += 2 * DIGIT_BITS) {
        sort_by_digit(elements, scratch, ranges->len, shift);
        sort_by_digit(scratch, elements, ranges->len, shift + DIGIT_BITS);
    }
    for (guint first = 0, end = 0; first < ranges->len; first = end) {
        while (end < ranges->len && elements[end].start == elements[first].start)
            end++;
        if (end - first > 1)
            qsort(&elements[first], end - first, sizeof *elements, compare_range_values);
    }
}

struct address_range *address_ranges_find_overlap(const GArray *ranges, uint64_t start,
                                                  uint64_t end)
{
    guint low = 0;
    guint high = ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, struct address_range, middle).start < end)
            low = middle + 1;
        else
            high = middle;
    }
    struct address_range *range =
        low ? &g_array_index(ranges, struct address_range, low - 1) : nullptr;
    return range && start < range->end ? range : nullptr;
}

struct address_range *address_ranges_find(const GArray *ranges, uint64_t address)
{
    return address_ranges_find_overlap(ranges, address, address + 1);
}
