#include "cli/common/analysis_options.h"
#include "cli/common/options.h"
#include "commands.h"
#include "exports.h"
#include "reports/format/format.h"
#include "reports/format/text_output.h"
#include "reports/json/call_lines.h"
#include "reports/json/json_report.h"
#include "reports/text/text_report.h"
#include "reports/text/text_tables.h"

static const struct usage usage = {
    "TRACE",
    "Analyses a trace. Needs neither privileges nor the traced program.",
    "  loopscope report loopscope.trace\n"
    "  loopscope report loopscope.trace --threshold 5ms --html report.html\n"
    "  loopscope report loopscope.trace --from 1.2s --to 1.5s --perfetto window.json\n"
    "  loopscope report loopscope.trace --json | jq '.findings[0]'\n"
    "  loopscope report loopscope.trace --calls | head",
    .accepts_command = false,
};

struct report_options {
    gboolean json;
    gboolean calls;
    gboolean omits_source;
    const struct exports *exports;
    uint64_t threshold_ns;
};

static void print_text(const struct analysis *analysis)
{
    text_print_findings(stdout, analysis);
    text_print_tables(stdout, analysis);
    putchar('\n');
    print_line(stdout, "Calls: %s   Events: %s   Lost events: %s",
               format_count(analysis->call_count).text, format_count(analysis->event_count).text,
               format_count(analysis->lost_event_count).text);
}

static bool report_analysis(const struct trace *trace, const struct report_options *options,
                            GError **error)
{
    g_autoptr(analysis_t) analysis = analyse_with_progress(trace, options->threshold_ns, error);
    if (!analysis || !exports_write(options->exports, analysis, error))
        return false;
    exports_print_summary(options->exports, analysis);
    if (options->json)
        json_print_report(stdout, analysis);
    else if (!exports_are_requested(options->exports))
        print_text(analysis);
    return true;
}

static void list_calls(const struct trace *trace, GError **error)
{
    uint64_t lost = 0;
    if (json_print_calls(stdout, trace, &lost, error))
        print_trace_caveats(trace, lost);
}

static void report_trace(const char *path, const struct report_options *options, GError **error)
{
    g_autoptr(trace_t) trace = trace_open(path, error);
    if (trace && options->omits_source)
        trace_remove_source_text(trace);
    bool needs_analysis = exports_are_requested(options->exports) || !options->calls;
    if (!trace || (needs_analysis && !report_analysis(trace, options, error)))
        return;
    if (options->calls)
        list_calls(trace, error);
}

int command_report(char **arguments, GError **error)
{
    g_auto(exports_t) exports = {};
    struct report_options options = {.exports = &exports};
    g_autofree char *threshold = nullptr;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the analysis as JSON", nullptr},
        {"calls", 0, 0, G_OPTION_ARG_NONE, &options.calls,
         "Print a line of JSON for each call, in start order", nullptr},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &exports.paths[EXPORT_HTML],
         "Write a self-contained timeline page", "FILE"},
        {"perfetto", 0, 0, G_OPTION_ARG_FILENAME, &exports.paths[EXPORT_PERFETTO],
         "Write Trace Event JSON, for Perfetto", "FILE"},
        {"folded", 0, 0, G_OPTION_ARG_FILENAME, &exports.paths[EXPORT_FOLDED],
         "Write the stalled time as folded stacks, for a flame graph", "FILE"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &exports.from,
         "Start the exported window at TIME into the trace, in full detail", "TIME"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &exports.to, "End the exported window at TIME", "TIME"},
        NO_SOURCE_ENTRY(&options.omits_source),
        THRESHOLD_ENTRY(&threshold),
        {},
    };
    g_auto(GStrv) operands = options_parse(arguments, &usage, entries, nullptr, error);
    if (!operands || !parse_threshold_option(threshold, &options.threshold_ns, error))
        return 0;
    if (g_strv_length(operands) != 1)
        set_error(error, FAILURE_INPUT,
                  "report needs one trace, as in: loopscope report loopscope.trace");
    else if (options.json && options.calls)
        set_error(error, FAILURE_INPUT,
                  "--json and --calls both print to standard output; choose one");
    else if (exports_check(&exports, operands[0], error))
        report_trace(operands[0], &options, error);
    return 0;
}
