#include "cli/common/analysis_options.h"
#include "cli/common/options.h"
#include "cli/common/status_line.h"
#include "commands.h"
#include "reports/check/comparison_report.h"

static const struct usage usage = {
    "OLD NEW",
    "Shows what clearly changed between two traces: findings, waits, run times and callback "
    "order.\n"
    "Ignores moved lines, rebuilt binaries and time spent waiting for a CPU.",
    "  loopscope diff main.trace branch.trace\n"
    "  loopscope diff main.trace branch.trace --json | jq .order",
    .accepts_command = false,
};

static struct analysis *analyse_with_adjusted_clock(const struct trace *trace,
                                                    uint64_t threshold_ns, GError **error)
{
    struct analysis_options options = create_analysis_options(threshold_ns);
    options.uses_adjusted_clock = true;
    struct analysis *analysis = trace ? analyse_trace(trace, &options, error) : nullptr;
    status_line_clear();
    return analysis;
}

static void diff_traces(char **paths, uint64_t threshold_ns, bool as_json, GError **error)
{
    g_autoptr(trace_t) old_trace = trace_open(paths[0], error);
    g_autoptr(trace_t) new_trace = old_trace ? trace_open(paths[1], error) : nullptr;
    g_autoptr(analysis_t) new = analyse_with_adjusted_clock(new_trace, threshold_ns, error);
    g_autoptr(analysis_t) old =
        new ? analyse_with_adjusted_clock(old_trace, threshold_ns, error) : nullptr;
    g_autoptr(comparison_t) comparison = old ? compare_analyses(old, new, error) : nullptr;
    if (comparison && as_json) {
        comparison_print_json(stdout, comparison);
        print_trace_caveats(old_trace, old->lost_event_count);
        print_trace_caveats(new_trace, new->lost_event_count);
    } else if (comparison) {
        comparison_print_text(stdout, comparison);
    }
}

int command_diff(char **arguments, GError **error)
{
    gboolean as_json = false;
    g_autofree char *threshold = nullptr;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the changes as JSON", nullptr},
        THRESHOLD_ENTRY(&threshold),
        {},
    };
    uint64_t threshold_ns;
    g_auto(GStrv) operands = options_parse(arguments, &usage, entries, nullptr, error);
    if (!operands || !parse_threshold_option(threshold, &threshold_ns, error))
        return 0;
    if (g_strv_length(operands) == 2)
        diff_traces(operands, threshold_ns, as_json, error);
    else
        set_error(error, FAILURE_INPUT,
                  "diff needs two traces, as in: loopscope diff old.trace new.trace");
    return 0;
}
