/* The report files and the exit status of a command that passes or fails a build. */
#pragma once

#include "common/base/error.h"
#include "reports/check/diagnostic_report.h"

enum {
    STATUS_RULE_FAILED = 1,
    STATUS_COMMAND_FAILED = 4,
};

/* Each may be NULL. */
struct diagnostic_files {
    char *junit;
    char *sarif;
    char *markdown;
};

#define DIAGNOSTIC_FILE_ENTRIES(files)                                                             \
    {"junit", 0, 0, G_OPTION_ARG_FILENAME, &(files)->junit, "Write JUnit XML", "FILE"},            \
        {"sarif", 0, 0, G_OPTION_ARG_FILENAME, &(files)->sarif, "Write SARIF 2.1.0", "FILE"},      \
        {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &(files)->markdown, "Write a Markdown summary",  \
         "FILE"}

void diagnostic_files_clear(struct diagnostic_files *files);

/*
 * Checks that `files` and `outputs` are writable, distinct, and not among `inputs`. Both arrays may
 * contain NULL. Call it before the analysis.
 */
[[nodiscard]] bool diagnostic_files_check(const struct diagnostic_files *files,
                                          const char *const outputs[2], const char *const inputs[3],
                                          GError **error);

/* Returns 0, STATUS_RULE_FAILED, or FAILURE_TRACING if a diagnostic is inconclusive. */
int diagnostic_files_write(const struct diagnostic_report *report,
                           const struct diagnostic_files *files, GError **error);

/* Calls diagnostic_files_write(), then prints `report` to standard output. */
int publish_diagnostics(const struct diagnostic_report *report,
                        const struct diagnostic_files *files, GError **error);
