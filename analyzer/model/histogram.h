/* A log-linear histogram of durations. Percentiles are accurate to 0.8%. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_ROW_BITS = 6,
    HISTOGRAM_ROW_SIZE = 1 << HISTOGRAM_ROW_BITS,
    HISTOGRAM_ROWS = 64 - HISTOGRAM_ROW_BITS + 1,
    HISTOGRAM_LOG2_BUCKETS = 64,
    MAX_PERCENTILE = 100, /* selects the maximum */
};

/* All zeros is an empty histogram. The first values are stored exactly: most callbacks have few. */
struct histogram {
    uint64_t count;
    uint64_t total_ns;
    uint64_t max_ns;
    uint64_t *values;
    uint64_t **rows; /* one for each power of two, allocated on first use */
};

void histogram_clear(struct histogram *histogram);
void histogram_add_slow_path(struct histogram *histogram, uint64_t duration_ns);
void histogram_merge(struct histogram *destination, const struct histogram *source);

/* Returns the smallest value that `percent` of the values do not exceed, or 0 if it is empty. */
uint64_t histogram_get_percentile(const struct histogram *histogram, unsigned percent);

/* Visits the values in ascending order, each with its count. */
void histogram_foreach(const struct histogram *histogram,
                       void (*visit)(uint64_t duration_ns, uint64_t count, void *data), void *data);

/* Adds each value to counts[floor(log2(value))], and a value of 0 to counts[0]. */
void histogram_count_log2_buckets(const struct histogram *histogram,
                                  uint64_t counts[HISTOGRAM_LOG2_BUCKETS]);

/* Row 0 counts 0 to 63 exactly; row r splits the r-th power of two above that in 64. */
static inline unsigned histogram_get_row(uint64_t duration_ns)
{
    return 63 - __builtin_clzll(duration_ns | HISTOGRAM_ROW_SIZE / 2) - (HISTOGRAM_ROW_BITS - 1);
}

static inline unsigned histogram_get_column(uint64_t duration_ns, unsigned row)
{
    return (duration_ns >> (row - (row > 0))) % HISTOGRAM_ROW_SIZE;
}

static inline void histogram_add(struct histogram *histogram, uint64_t duration_ns)
{
    unsigned row = histogram_get_row(duration_ns);
    if (__builtin_expect(histogram->rows && histogram->rows[row], 1))
        histogram->rows[row][histogram_get_column(duration_ns, row)]++;
    else
        histogram_add_slow_path(histogram, duration_ns);
    histogram->count++;
    histogram->total_ns += duration_ns;
    if (duration_ns > histogram->max_ns)
        histogram->max_ns = duration_ns;
}
