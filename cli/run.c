#include "cli/common/analysis_options.h"
#include "cli/common/same_file.h"
#include "commands.h"
#include "exports.h"
#include "reports/format/format.h"
#include "reports/format/text_output.h"
#include "reports/text/text_report.h"
#include "target.h"
#include "tracer/os/output.h"

#define DEFAULT_HTML_PATH "loopscope.html"

static const struct usage usage = {
    TARGET_OPERANDS,
    "Records a program's event loops, prints the findings and writes an HTML report.\n"
    "Exits with the command's status.",
    "  sudo loopscope run -- ./server --port 3000\n"
    "  sudo loopscope run --threshold 5ms --html slow.html -- ./worker\n"
    "  sudo loopscope run -p 4242 -d 10",
    .accepts_command = true,
};

static void report_recording(const char *trace_path, const char *html_path, uint64_t threshold_ns,
                             bool omits_source, GError **error)
{
    g_autoptr(trace_t) trace = trace_open(trace_path, error);
    if (trace && omits_source)
        trace_remove_source_text(trace);
    g_autoptr(analysis_t) analysis =
        trace ? analyse_with_progress(trace, threshold_ns, error) : nullptr;
    if (!analysis)
        return;
    /* Write the page first: SIGPIPE on standard output would terminate the process. */
    bool has_page = exports_write_page(analysis, html_path, error);
    text_print_findings(stdout, analysis);
    if (!has_page)
        return;
    putchar('\n');
    print_line(stdout, "Report: %s   Trace: %s   Lost events: %s", html_path, trace_path,
               format_count(analysis->lost_event_count).text);
}

int command_run(char **arguments, GError **error)
{
    g_auto(target_t) target = {};
    g_autofree char *html = nullptr;
    g_autofree char *threshold = nullptr;
    gboolean omits_source = false;
    const GOptionEntry entries[] = {
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &html,
         "Write the report to FILE (default: " DEFAULT_HTML_PATH ")", "FILE"},
        NO_SOURCE_ENTRY(&omits_source),
        THRESHOLD_ENTRY(&threshold),
        {},
    };
    uint64_t threshold_ns;
    struct recording_result result;
    if (!target_parse(&target, arguments, &usage, entries, error))
        return 0;
    const char *html_path = html ? html : DEFAULT_HTML_PATH;
    if (!parse_threshold_option(threshold, &threshold_ns, error) ||
        !check_trace_not_overwritten(target.path, html_path, error) ||
        !output_check(html_path, error) || !target_record(&target, &result, error))
        return 0;
    report_recording(target.path, html_path, threshold_ns, omits_source, error);
    return result.status;
}
