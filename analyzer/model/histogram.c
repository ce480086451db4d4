#include "histogram.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_EXACT_VALUES = 256,
};

void histogram_clear(struct histogram *histogram)
{
    for (unsigned row = 0; histogram->rows && row < HISTOGRAM_ROWS; row++)
        g_free(histogram->rows[row]);
    g_free(histogram->rows);
    g_free(histogram->values);
    *histogram = (struct histogram){};
}

static uint64_t *get_or_create_row(struct histogram *histogram, unsigned row)
{
    if (!histogram->rows[row])
        histogram->rows[row] = g_new0(uint64_t, HISTOGRAM_ROW_SIZE);
    return histogram->rows[row];
}

static void count_in_row(struct histogram *histogram, uint64_t duration_ns)
{
    get_or_create_row(
        histogram,
        histogram_get_row(
            duration_ns))[histogram_get_column(duration_ns, histogram_get_row(duration_ns))]++;
}

static void switch_to_rows(struct histogram *histogram)
{
    if (histogram->rows)
        return;
    histogram->rows = g_new0(uint64_t *, HISTOGRAM_ROWS);
    for (uint64_t i = 0; i < histogram->count; i++)
        count_in_row(histogram, histogram->values[i]);
    g_clear_pointer(&histogram->values, g_free);
}

void histogram_add_slow_path(struct histogram *histogram, uint64_t duration_ns)
{
    uint64_t count = histogram->count;
    if (histogram->rows || count == MAX_EXACT_VALUES) {
        switch_to_rows(histogram);
        count_in_row(histogram, duration_ns);
        return;
    }
    if ((count & (count - 1)) == 0)
        histogram->values = g_renew(uint64_t, histogram->values, count ? 2 * count : 1);
    /* At this size, insertion sort costs less than sorting for each percentile. */
    for (; count > 0 && histogram->values[count - 1] > duration_ns; count--)
        histogram->values[count] = histogram->values[count - 1];
    histogram->values[count] = duration_ns;
}

void histogram_merge(struct histogram *destination, const struct histogram *source)
{
    if (!source->rows) {
        for (uint64_t i = 0; i < source->count; i++)
            histogram_add(destination, source->values[i]);
        return;
    }
    switch_to_rows(destination);
    for (unsigned row = 0; row < HISTOGRAM_ROWS; row++)
        for (unsigned column = 0; source->rows[row] && column < HISTOGRAM_ROW_SIZE; column++)
            get_or_create_row(destination, row)[column] += source->rows[row][column];
    destination->count += source->count;
    destination->total_ns += source->total_ns;
    destination->max_ns = MAX(destination->max_ns, source->max_ns);
}

static uint64_t get_bucket_midpoint(unsigned row, uint64_t column)
{
    if (row == 0)
        return column;
    uint64_t width = UINT64_C(1) << (row - 1);
    return (HISTOGRAM_ROW_SIZE + column) * width + width / 2;
}

uint64_t histogram_get_percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100;
    if (rank == 0 || rank == histogram->count)
        return rank ? histogram->max_ns : 0;
    if (!histogram->rows)
        return histogram->values[rank - 1];
    uint64_t cumulative_count = 0;
    for (unsigned row = 0; row < HISTOGRAM_ROWS; row++)
        for (unsigned column = 0; histogram->rows[row] && column < HISTOGRAM_ROW_SIZE; column++)
            if ((cumulative_count += histogram->rows[row][column]) >= rank)
                return MIN(get_bucket_midpoint(row, column), histogram->max_ns);
    return histogram->max_ns;
}

void histogram_foreach(const struct histogram *histogram,
                       void (*visit)(uint64_t duration_ns, uint64_t count, void *data), void *data)
{
    for (uint64_t i = 0; !histogram->rows && i < histogram->count; i++)
        visit(histogram->values[i], 1, data);
    for (unsigned row = 0; histogram->rows && row < HISTOGRAM_ROWS; row++)
        for (unsigned column = 0; histogram->rows[row] && column < HISTOGRAM_ROW_SIZE; column++)
            visit(get_bucket_midpoint(row, column), histogram->rows[row][column], data);
}

static void count_in_log2_bucket(uint64_t duration_ns, uint64_t count, void *counts)
{
    ((uint64_t *)counts)[g_bit_storage(duration_ns) - 1] += count;
}

void histogram_count_log2_buckets(const struct histogram *histogram,
                                  uint64_t counts[HISTOGRAM_LOG2_BUCKETS])
{
    histogram_foreach(histogram, count_in_log2_bucket, counts);
}
