#include "analysis_options.h"

#include "common/base/clock.h"
#include "options.h"
#include "reports/format/summary_format.h"
#include "status_line.h"

constexpr uint64_t progress_delay_ns = 200 * MS; /* a shorter analysis shows no progress */
constexpr uint64_t progress_interval_ns = 100 * MS;

bool parse_threshold_option(const char *text, uint64_t *threshold_ns, GError **error)
{
    return options_parse_duration("--threshold", text ?: DEFAULT_THRESHOLD, 0, threshold_ns, error);
}

static void show_progress(double fraction_done, void *data)
{
    uint64_t *next_ns = data;
    if (clock_now_ns() < *next_ns)
        return;
    status_line_show("Analysing: %.0f%%", 100 * fraction_done);
    *next_ns = clock_now_ns() + progress_interval_ns;
}

struct analysis_options create_analysis_options(uint64_t threshold_ns)
{
    static uint64_t next_ns;
    next_ns = clock_now_ns() + progress_delay_ns;
    return (struct analysis_options){threshold_ns, show_progress, &next_ns};
}

struct analysis *analyse_with_progress(const struct trace *trace, uint64_t threshold_ns,
                                       GError **error)
{
    struct analysis_options options = create_analysis_options(threshold_ns);
    struct analysis *analysis = analyse_trace(trace, &options, error);
    status_line_clear();
    return analysis;
}

void print_trace_caveats(const struct trace *trace, uint64_t lost_count)
{
    g_auto(GStrv) caveats = format_caveats(trace, lost_count);
    for (char **caveat = caveats; *caveat; caveat++)
        status_line_print_message("%s", *caveat);
}
