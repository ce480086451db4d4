#include "cli/common/analysis_options.h"
#include "cli/common/budget_settings.h"
#include "cli/common/config_file.h"
#include "cli/common/diagnostic_files.h"
#include "cli/common/status_line.h"
#include "commands.h"
#include "exports.h"
#include "reports/check/evaluation_format.h"
#include "target.h"
#include "tracer/capture/ebpf/uprobe.h"
#include "tracer/os/output.h"

#include <unistd.h>

static const struct usage usage = {
    "(-- COMMAND... | -p PID | TRACE)",
    "Fails a build when a callback blocks the loop, or exceeds another budget. Time spent waiting\n"
    "for a CPU is excluded. A command needs no privileges. Exit status: 0 passed, 1 failed,\n"
    "2 bad usage, 3 no verdict, 4 the command itself failed.",
    "  loopscope check -- ./run-tests\n"
    "  loopscope check --max-block 100ms --max-wait timers.p99=20ms --junit gate.xml -- npm test\n"
    "  loopscope check --order 'open_db before serve' --forbid lock-wait test.trace\n"
    "  loopscope check --baseline main.trace -o branch.trace -- ./run-tests",
    .accepts_command = true,
    .requires_separator = true,
};

struct check {
    struct target target;
    struct budget_flags flags;
    struct diagnostic_files files;
    char *baseline_path;
    char *html_path;
    char *threshold;

    uint64_t threshold_ns;
    struct budgets *budgets;
    struct trace *baseline_trace;
    struct budget_evaluation *baseline;
    struct diagnostic_report *report;
    int temporary_fd; /* an anonymous trace file, used if -o is not given */
    struct recording_result recording;
};

static void check_clear(struct check *check)
{
    target_clear(&check->target);
    budget_flags_clear(&check->flags);
    diagnostic_files_clear(&check->files);
    g_free(check->baseline_path);
    g_free(check->html_path);
    g_free(check->threshold);
    budget_evaluation_free(check->baseline);
    trace_unref(check->baseline_trace);
    budgets_free(check->budgets);
    diagnostic_report_free(check->report);
    if (check->temporary_fd >= 0)
        close(check->temporary_fd);
}

typedef struct check check_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(check_t, check_clear)

static bool parse_check_options(struct check *check, char **arguments, GError **error)
{
    struct budget_flags *flags = &check->flags;
    const GOptionEntry entries[] = {
        {"max-block", 0, 0, G_OPTION_ARG_FILENAME, &flags->max_block,
         "Maximum time that the loop may be blocked (default: 50ms)", "TIME"},
        {"max-wait", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->max_waits,
         "Maximum wait: TIME, QUEUE=TIME, p99=TIME or QUEUE.p99=TIME", "BUDGET"},
        {"forbid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->forbids,
         "Fail on any finding of these kinds, such as lock-wait", "KIND,..."},
        {"order", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->orders,
         "Fail unless callback A always starts before B", "'A before B'"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &flags->config,
         "Read budgets from FILE (default: " CONFIG_FILE_NAME ", if any)", "FILE"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &check->baseline_path,
         "Fail only on what is new or clearly worse than in TRACE", "TRACE"},
        DIAGNOSTIC_FILE_ENTRIES(&check->files),
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &check->html_path, "Write the HTML report", "FILE"},
        THRESHOLD_ENTRY(&check->threshold),
        {},
    };
    return target_parse_or_trace(&check->target, arguments, &usage, entries, error) &&
           parse_threshold_option(check->threshold, &check->threshold_ns, error);
}

static struct budget_evaluation *evaluate_budgets(const struct check *check,
                                                  const struct trace *trace, GError **error)
{
    struct budget_evaluation *evaluation = budget_evaluation_new(
        trace, check->budgets, create_analysis_options(check->threshold_ns), error);
    status_line_clear();
    return evaluation;
}

static bool read_baseline(struct check *check, GError **error)
{
    if (!(check->baseline_trace = trace_open(check->baseline_path, error)) ||
        !(check->baseline = evaluate_budgets(check, check->baseline_trace, error))) {
        g_prefix_error(error, "--baseline: ");
        return false;
    }
    if (check->baseline_trace->is_truncated)
        return set_error(
            error, FAILURE_TRACING,
            "--baseline: %s is truncated, so new findings cannot be identified; record it again",
            check->baseline_path);
    return true;
}

/* Validates the budgets, the output paths and the baseline before the command runs. */
static bool prepare_check(struct check *check, GError **error)
{
    const struct target *target = &check->target;
    return (check->budgets = budget_settings_read(&check->flags, error)) &&
           diagnostic_files_check(&check->files, (const char *[]){check->html_path, target->path},
                                  (const char *[]){target->trace_path, check->baseline_path,
                                                   check->budgets->config_path},
                                  error) &&
           (!check->baseline_path || read_baseline(check, error));
}

static void add_inconclusive_diagnostic(struct check *check, const char *rule, char *text)
{
    diagnostic_report_add(check->report, SEVERITY_INCONCLUSIVE, rule,
                          (struct located_message){.text = text});
}

/* A tracing error becomes a diagnostic, so that stale report files are still replaced. */
static bool record_target(struct check *check, GError **error)
{
    struct target *target = &check->target;
    g_autoptr(GError) recording_error = nullptr;
    if (!target->path &&
        !(target->path = output_create_anonymous_file(&check->temporary_fd, error)))
        return false;
    uprobe_enable_fast_exit();
    bool is_recorded = target_record(target, &check->recording, &recording_error);
    if (!is_recorded && get_failure_kind(recording_error) != FAILURE_TRACING) {
        g_propagate_error(error, g_steal_pointer(&recording_error));
        return false;
    }
    if (check->recording.was_interrupted && target->options.command) {
        check->recording.status = 0;
        add_inconclusive_diagnostic(check, "evidence", g_strdup("the run was interrupted"));
    }
    if (check->recording.status)
        add_inconclusive_diagnostic(
            check, "command",
            g_strdup_printf("the command failed with status %d", check->recording.status));
    if (!is_recorded)
        add_inconclusive_diagnostic(check, "evidence", g_strdup(recording_error->message));
    return is_recorded;
}

/* The HTML report uses the unadjusted clock, which includes the time without a CPU. */
static bool write_html_report(const struct check *check, const struct budget_evaluation *evaluation,
                              GError **error)
{
    g_autoptr(analysis_t) analysis = analyse_with_progress(
        evaluation->analysis->trace, evaluation->analysis->threshold_ns, error);
    return analysis && exports_write_page(analysis, check->html_path, error);
}

static bool evaluate_trace_file(struct check *check, const char *path, GError **error)
{
    g_autoptr(trace_t) trace = trace_open(path, error);
    g_autoptr(budget_evaluation_t) evaluation =
        trace ? evaluate_budgets(check, trace, error) : nullptr;
    if (!trace && check->target.trace_path && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        g_prefix_error(error, "put -- before a command; ");
    if (!evaluation)
        return false;
    if (check->baseline)
        budget_evaluation_apply_baseline(evaluation, check->baseline);
    report_budget_evaluation(evaluation, check->report);
    return !check->html_path || write_html_report(check, evaluation, error);
}

int command_check(char **arguments, GError **error)
{
    g_auto(check_t) check = {.report = diagnostic_report_new("loopscope check"),
                             .temporary_fd = -1};
    if (!parse_check_options(&check, arguments, error) || !prepare_check(&check, error))
        return 0;
    if (check.target.trace_path || record_target(&check, error))
        evaluate_trace_file(&check, check.target.trace_path ?: check.target.path, error);
    if (*error)
        return 0;
    if (!check.report->headline)
        check.report->headline = g_strdup("there is no trace to evaluate.");
    int status = publish_diagnostics(check.report, &check.files, error);
    return check.recording.status ? STATUS_COMMAND_FAILED : status;
}
