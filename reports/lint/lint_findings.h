#pragma once

#include "analyzer/lint/lint.h"
#include "reports/check/diagnostic_report.h"

/* Adds one diagnostic for each reported call, with the call path from the nearest callback. */
void lint_describe_findings(const struct lint *lint, const char *root,
                            struct diagnostic_report *report);
