#include "format.h"

#include "common/base/clock.h"

#include <inttypes.h>
#include <stdio.h>

struct short_string format_duration(uint64_t duration_ns)
{
    static const struct {
        double ns;
        const char *name;
    } units[] = {{1, "ns"}, {US, "us"}, {MS, "ms"}, {SECOND, "s"}};
    size_t unit = 0;
    while (unit + 1 < G_N_ELEMENTS(units) && (double)duration_ns / units[unit].ns >= 999.5)
        unit++;
    double value = (double)duration_ns / units[unit].ns;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    struct short_string result = {"0"};
    if (duration_ns)
        snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit].name);
    return result;
}

struct short_string format_count(uint64_t count)
{
    char digits[24];
    struct short_string result = {};
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0, offset = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            result.text[offset++] = ',';
        result.text[offset++] = digits[i];
    }
    return result;
}

struct short_string format_percentile(const struct histogram *histogram, unsigned percent)
{
    return histogram->count ? format_duration(histogram_get_percentile(histogram, percent))
                            : (struct short_string){"-"};
}

char *format_repetitions(uint64_t count)
{
    if (count <= 2)
        return g_strdup(count == 1 ? "once" : "twice");
    return g_strdup_printf("%s times", format_count(count).text);
}

const char *get_phase_name(enum phase phase)
{
    static const char *const names[] = {PHASE_NAMES};
    return names[phase];
}

const char *get_queue_name(enum queue queue)
{
    static const char *const names[] = {QUEUE_NAMES};
    return names[queue];
}

const char *get_source_name(enum source source)
{
    static const char *const names[] = {SOURCE_NAMES};
    return names[source];
}

struct short_string format_timestamp(uint64_t start_ns, uint64_t time_ns)
{
    struct short_string result;
    double ms = (double)(int64_t)(time_ns - start_ns) / (double)MS;
    snprintf(result.text, sizeof result.text, "%.3f ms", ms);
    return result;
}

void append_count(GString *text, uint64_t count, const char *noun, const char *suffix)
{
    g_string_append_printf(text, "%s %s%s%s", format_count(count).text, noun, count == 1 ? "" : "s",
                           suffix);
}
