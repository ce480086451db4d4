#include "exports.h"

#include "cli/common/analysis_options.h"
#include "cli/common/options.h"
#include "cli/common/same_file.h"
#include "cli/common/status_line.h"
#include "reports/export/folded.h"
#include "reports/export/perfetto.h"
#include "reports/format/format.h"
#include "reports/format/text_output.h"
#include "reports/html/html.h"
#include "tracer/os/output.h"

enum {
    MAX_VIEWABLE_CALLS = 2000000, /* about a gigabyte of trace events */
};

static bool is_explicit_window(struct time_range window)
{
    return window.end_ns != TIME_RANGE_ALL.end_ns;
}

static bool print_page(FILE *out, const struct analysis *analysis, struct time_range window,
                       GError **error)
{
    g_autoptr(timeline_selection_t) selection =
        html_select_timeline(analysis, is_explicit_window(window) ? &window : nullptr, error);
    if (selection && is_explicit_window(window) && !timeline_selection_is_complete(selection))
        status_line_print_message(
            "The window has more calls than a page can hold, so part of it is summarised. Narrow "
            "it for full detail.");
    return selection && html_print(out, selection, error);
}

static bool print_events(FILE *out, const struct analysis *analysis, struct time_range window,
                         GError **error)
{
    if (!is_explicit_window(window) && analysis->call_count > MAX_VIEWABLE_CALLS)
        status_line_print_message(
            "%s calls produce gigabytes of trace events; select a window with --from and --to.",
            format_count(analysis->call_count).text);
    return perfetto_print(out, analysis, window, error);
}

static const struct {
    const char *option;
    const char *label;
    bool (*print)(FILE *out, const struct analysis *analysis, struct time_range window,
                  GError **error);
} export_formats[EXPORT_COUNT] = {
    [EXPORT_HTML] = {"--html", "Report", print_page},
    [EXPORT_PERFETTO] = {"--perfetto", "Trace events", print_events},
    [EXPORT_FOLDED] = {"--folded", "Folded stacks", folded_print},
};

void exports_clear(struct exports *exports)
{
    for (int kind = 0; kind < EXPORT_COUNT; kind++)
        g_free(exports->paths[kind]);
    g_free(exports->from);
    g_free(exports->to);
}

bool exports_are_requested(const struct exports *exports)
{
    for (int kind = 0; kind < EXPORT_COUNT; kind++)
        if (exports->paths[kind])
            return true;
    return false;
}

static bool parse_window(struct exports *exports, GError **error)
{
    struct time_range *window = &exports->window;
    *window = (struct time_range){0, INT64_MAX};
    if ((exports->from || exports->to) && !exports_are_requested(exports))
        return set_error(
            error, FAILURE_INPUT,
            "--from and --to select the window of an export; add --html, --perfetto or "
            "--folded");
    if ((exports->from &&
         !options_parse_timestamp("--from", exports->from, &window->start_ns, error)) ||
        (exports->to && !options_parse_timestamp("--to", exports->to, &window->end_ns, error)))
        return false;
    return window->start_ns < window->end_ns ||
           set_error(error, FAILURE_INPUT, "--to must be later than %s",
                     exports->from ? "--from" : "the start");
}

static bool check_path(const struct exports *exports, int kind, const char *trace_path,
                       GError **error)
{
    const char *path = exports->paths[kind];
    for (int other = 0; other < kind; other++)
        if (exports->paths[other] && is_same_file(exports->paths[other], path))
            return set_error(error, FAILURE_INPUT, "%s and %s would both write %s",
                             export_formats[other].option, export_formats[kind].option, path);
    return check_trace_not_overwritten(trace_path, path, error) && output_check(path, error);
}

bool exports_check(struct exports *exports, const char *trace_path, GError **error)
{
    for (int kind = 0; kind < EXPORT_COUNT; kind++)
        if (exports->paths[kind] && !check_path(exports, kind, trace_path, error))
            return false;
    return parse_window(exports, error);
}

static bool resolve_window(const struct exports *exports, const struct analysis *analysis,
                           struct time_range *window, GError **error)
{
    uint64_t length_ns = analysis->end_ns - analysis->start_ns;
    *window = TIME_RANGE_ALL;
    if (exports->from && exports->window.start_ns >= length_ns)
        return set_error(error, FAILURE_INPUT,
                         "--from %s is past the end of the trace, which lasts %s", exports->from,
                         format_duration(length_ns).text);
    if (exports->from || exports->to)
        *window = (struct time_range){analysis->start_ns + exports->window.start_ns,
                                      analysis->start_ns + exports->window.end_ns};
    return true;
}

/* Flushes `output`, so that ENOSPC is detected before any file is replaced. */
static bool write_export(struct output *output, int kind, const struct analysis *analysis,
                         struct time_range window, GError **error)
{
    status_line_show("Writing the %s file", export_formats[kind].option);
    bool was_printed = export_formats[kind].print(output->file, analysis, window, error);
    status_line_clear();
    if (!was_printed)
        return false;
    return (fflush(output->file) == 0 && !ferror(output->file)) ||
           output_set_error(output->path, FAILURE_INPUT, error);
}

bool exports_write(const struct exports *exports, const struct analysis *analysis, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free);
    struct time_range window;
    if (!resolve_window(exports, analysis, &window, error))
        return false;
    for (int kind = 0; kind < EXPORT_COUNT; kind++) {
        if (!exports->paths[kind])
            continue;
        struct output *output = output_open(exports->paths[kind], error);
        g_ptr_array_add(outputs, output);
        if (!output || !write_export(output, kind, analysis, window, error))
            return false;
    }
    for (guint i = 0; i < outputs->len; i++)
        if (!output_commit(outputs->pdata[i], error))
            return false;
    return true;
}

bool exports_write_page(const struct analysis *analysis, const char *path, GError **error)
{
    return exports_write(&(struct exports){.paths[EXPORT_HTML] = (char *)path}, analysis, error);
}

void exports_print_summary(const struct exports *exports, const struct analysis *analysis)
{
    for (int kind = 0; kind < EXPORT_COUNT; kind++)
        if (exports->paths[kind])
            print_line(stderr, "%s: %s", export_formats[kind].label, exports->paths[kind]);
    if (!exports->paths[EXPORT_PERFETTO] && !exports->paths[EXPORT_FOLDED])
        return;
    print_trace_caveats(analysis->trace, analysis->lost_event_count);
    if (analysis->stall_markers.min_length_ns)
        status_line_print_message(
            "Stalls shorter than %s are omitted, because the stall count exceeds the limit.",
            format_duration(analysis->stall_markers.min_length_ns).text);
    if (exports->paths[EXPORT_FOLDED] && analysis->stalls.count == 0)
        status_line_print_message("No loop stalled, so there are no stacks to fold.");
}
