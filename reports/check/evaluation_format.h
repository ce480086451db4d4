#pragma once

#include "analyzer/check/budget_evaluation.h"
#include "diagnostic_report.h"

/* Adds the rules, the diagnostics, the caveats and the headline. */
void report_budget_evaluation(const struct budget_evaluation *evaluation,
                              struct diagnostic_report *report);
