#pragma once

#include "analyzer/check/budget_evaluation.h"
#include "diagnostic_report.h"

/* Adds the diagnostic for `result`, which must not be within its budget. */
void report_budget_result(const struct budget_evaluation *evaluation,
                          const struct budget_result *result, struct diagnostic_report *report);

/* Returns a message at `line` of the config file, or with no location if it is 0. Steals `text`. */
struct located_message create_config_message(const struct budgets *budgets, uint32_t line,
                                             char *text);
