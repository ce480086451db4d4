/* Converts lint's result to diagnostics, for the writers that it shares with check. */
#pragma once

#include "analyzer/lint/lint.h"
#include "reports/check/diagnostic_report.h"

/* File paths are relative to `root`. */
struct diagnostic_report *lint_create_report(const struct lint *lint, const char *root);
