#pragma once

#include "analyzer/lint/lint.h"
#include "reports/check/diagnostic_report.h"

/* Adds a diagnostic for each unused flag, unparsable file and unused suppression comment. */
void lint_describe_input_problems(const struct lint *lint, const char *root,
                                  struct diagnostic_report *report);
