#include "analyzer/model/histogram.h"
#include "tests/support/support.h"

#include <math.h>

static int compare_values(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void expect_percentiles(const struct histogram *histogram, uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    cr_assert_eq(histogram->count, count);
    cr_assert_eq(histogram->max_ns, values[count - 1]);
    for (unsigned percent = 1; percent <= 100; percent++) {
        size_t rank = (count * percent + 99) / 100;
        double exact = (double)values[rank - 1];
        double actual = (double)histogram_get_percentile(histogram, percent);
        cr_assert_leq(fabs(actual - exact), exact * 0.008, "p%u of %zu", percent, count);
    }
}

Test(histogram, percentiles_are_within_one_percent_at_every_size_and_after_merging)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 1; count < 30000; count = count * 3 / 2 + 1) {
        g_autofree uint64_t *values = g_new(uint64_t, count);
        struct histogram parts[2] = {};
        double max_exponent = g_rand_double_range(random, 3, 45);
        double first_fraction = g_rand_double(random);
        for (size_t i = 0; i < count; i++) {
            values[i] = (uint64_t)exp2(g_rand_double_range(random, 0, max_exponent)) - 1;
            histogram_add(&parts[g_rand_double(random) < first_fraction], values[i]);
        }
        histogram_merge(&parts[0], &parts[1]);
        expect_percentiles(&parts[0], values, count);
        histogram_clear(&parts[0]);
        histogram_clear(&parts[1]);
    }
}

Test(histogram, empty_histogram_returns_zero)
{
    cr_assert_eq(histogram_get_percentile(&(struct histogram){}, 50), 0);
}
