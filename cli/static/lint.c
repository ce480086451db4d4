#include "analyzer/frontends/c/lint/call_graph_builder.h"
#include "analyzer/frontends/c/lint/compilation_database.h"
#include "analyzer/frontends/c/response_files.h"
#include "analyzer/lint/blocking_paths.h"
#include "analyzer/lint/exemptions.h"
#include "analyzer/lint/lint_baseline.h"
#include "analyzer/lint/queue_floods.h"
#include "analyzer/lint/trace_correlation.h"
#include "cli/common/analysis_options.h"
#include "cli/common/budget_settings.h"
#include "cli/common/config_file.h"
#include "cli/common/diagnostic_files.h"
#include "cli/common/options.h"
#include "cli/common/same_file.h"
#include "cli/common/status_line.h"
#include "commands.h"
#include "lint_settings.h"
#include "reports/lint/lint_json.h"
#include "reports/lint/lint_report.h"

static const struct usage usage = {
    "[FILE...] [-- FLAGS]",
    "Finds the blocking calls that callbacks can reach, in C sources for libloopscope, libuv,\n"
    "libevent, libev or GLib. Suppress one with a comment: // loopscope-ignore: REASON\n"
    "Exit status: 0 passed, 1 failed, 2 bad usage or a file that does not parse.",
    "  loopscope lint -p build\n"
    "  loopscope lint src/*.c -- -Iinclude -DNDEBUG\n"
    "  loopscope lint -p build --json >known.json\n"
    "  loopscope lint -p build --baseline known.json --sarif lint.sarif\n"
    "  loopscope lint -p build --trace loopscope.trace",
};

struct lint_command {
    char *database;
    char *baseline_path;
    char *trace_path;
    char *threshold;
    gboolean prints_json;
    struct budget_flags flags;
    struct diagnostic_files files;
    GStrv names;

    struct apis *apis;
    struct budgets *budgets;
    GArray *baseline_keys;
    struct trace *trace;
    struct analysis *analysis;
    struct source_list *sources;
};

static void lint_command_clear(struct lint_command *command)
{
    g_free(command->database);
    g_free(command->baseline_path);
    g_free(command->trace_path);
    g_free(command->threshold);
    budget_flags_clear(&command->flags);
    diagnostic_files_clear(&command->files);
    g_strfreev(command->names);
    apis_free(command->apis);
    budgets_free(command->budgets);
    g_clear_pointer(&command->baseline_keys, g_array_unref);
    analysis_free(command->analysis);
    trace_unref(command->trace);
    source_list_free(command->sources);
}

typedef struct lint_command lint_command_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lint_command_t, lint_command_clear)

static bool parse_options(struct lint_command *command, char **arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"build", 'p', 0, G_OPTION_ARG_FILENAME, &command->database,
         "Take files and flags from its " DATABASE_NAME, "BUILD_DIR"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &command->flags.config,
         "Read settings from FILE (default: " CONFIG_FILE_NAME ", if any)", "FILE"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &command->baseline_path,
         "Fail only on findings that are not in this earlier output of --json", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &command->trace_path,
         "Mark the findings that this trace confirms", "TRACE"},
        THRESHOLD_ENTRY(&command->threshold),
        {"json", 0, 0, G_OPTION_ARG_NONE, &command->prints_json, "Print JSON", nullptr},
        DIAGNOSTIC_FILE_ENTRIES(&command->files),
        {},
    };
    return (command->names = options_parse(arguments, &usage, entries, nullptr, error));
}

static const char *find_database(GError **error)
{
    static const char *const paths[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (g_file_test(paths[i], G_FILE_TEST_EXISTS))
            return paths[i];
    set_error(error, FAILURE_INPUT,
              "there is no " DATABASE_NAME
              " here or in build/; name the C files, or give -p BUILD_DIR");
    return nullptr;
}

static bool find_sources(struct lint_command *command, char **raw_flags, GError **error)
{
    /* Once for all sources, since a response file may be a pipe. */
    g_auto(GStrv) flags = response_files_expand(raw_flags, nullptr, error);
    if (!flags)
        return false;
    command->sources = source_list_new(flags);
    if (!command->database && *command->names)
        return source_list_add_names(command->sources, command->names, error);
    const char *database = command->database ?: find_database(error);
    return database && compilation_database_read(database, command->names, command->sources, error);
}

static bool check_outputs(const struct lint_command *command, GError **error)
{
    const struct diagnostic_files *files = &command->files;
    const char *outputs[] = {files->junit, files->sarif, files->markdown};
    for (guint i = 0; i < command->sources->files->len; i++) {
        g_autofree char *path = source_file_resolve_path(command->sources->files->pdata[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(outputs); j++)
            if (outputs[j] && is_same_file(outputs[j], path))
                return set_error(error, FAILURE_INPUT,
                                 "an output would overwrite %s, which is a source", outputs[j]);
    }
    return diagnostic_files_check(files, (const char *[]){nullptr, nullptr},
                                  (const char *[]){command->trace_path, command->baseline_path,
                                                   command->budgets->config_path},
                                  error);
}

static bool read_settings(struct lint_command *command, GError **error)
{
    if (!(command->budgets = budget_settings_read(&command->flags, error)))
        return false;
    const char *path = command->budgets->config_path;
    if (path && !lint_settings_read(path, command->apis, error))
        return false;
    if (!command->baseline_path ||
        (command->baseline_keys = lint_baseline_read(command->baseline_path, error)))
        return true;
    g_prefix_error(error, "--baseline: ");
    return false;
}

static bool read_trace(struct lint_command *command, GError **error)
{
    uint64_t threshold_ns;
    if (!parse_threshold_option(command->threshold, &threshold_ns, error))
        return false;
    if (!command->trace_path)
        return true;
    if ((command->trace = trace_open(command->trace_path, error)))
        command->analysis = analyse_with_progress(command->trace, threshold_ns, error);
    if (command->analysis)
        print_trace_caveats(command->trace, command->analysis->lost_event_count);
    return command->analysis;
}

static void print_source_errors(const struct call_graph *graph)
{
    for (guint i = 0; i < graph->sources->len; i++) {
        const struct source_status *source = call_graph_get_source(graph, i);
        if (source->error)
            status_line_print_message("%s", source->error);
    }
}

/* Without an analysed file there is no result, so nothing goes to standard output. */
static int print_report(const struct lint_command *command, const struct lint *lint, GError **error)
{
    g_autoptr(diagnostic_report_t) report = lint_create_report(lint, command->budgets->root);
    guint analysed_count = call_graph_count_analysed_sources(lint->graph);
    print_source_errors(lint->graph);
    int status = diagnostic_files_write(report, &command->files, error);
    if (analysed_count && command->prints_json)
        lint_print_json(stdout, lint, command->budgets->root);
    if (analysed_count && !command->prints_json)
        diagnostic_report_print_text(stdout, report);
    else
        diagnostic_report_print_warnings(stderr, report);
    return analysed_count < lint->graph->sources->len ? FAILURE_INPUT : status;
}

static struct lint *analyse_graph(const struct lint_command *command,
                                  const struct call_graph *graph)
{
    struct lint *lint = lint_new(graph);
    lint_find_blocking_paths(lint);
    lint_find_queue_floods(lint);
    lint_apply_exemptions(lint, command->budgets);
    if (command->baseline_keys)
        lint_apply_baseline(lint, command->baseline_keys);
    if (command->analysis)
        lint_correlate_trace(lint, command->analysis);
    return lint;
}

int command_lint(char **arguments, GError **error)
{
    char **flags = options_split_off_flags(arguments);
    g_auto(lint_command_t) command = {.apis = apis_new()};
    if (!parse_options(&command, arguments, error) || !find_sources(&command, flags, error) ||
        !read_settings(&command, error) || !check_outputs(&command, error) ||
        !read_trace(&command, error))
        return 0;
    g_autoptr(call_graph_t) graph = c_build_call_graph(command.sources, command.apis, error);
    if (!graph)
        return 0;
    g_autoptr(lint_t) lint = analyse_graph(&command, graph);
    return print_report(&command, lint, error);
}
