#pragma once

#include "analyzer/lint/rule.h"
#include "reports/check/diagnostic_report.h"

struct lint_rule_text {
    const char *id;
    const char *description; /* also the name of its JUnit test case */
    const char *predicate;   /* completes "callback A reaches B, which " */
};

const struct lint_rule_text *lint_rule_get_text(enum lint_rule rule);

/* Lists every rule in `report->rules`. */
void lint_describe_rules(struct diagnostic_report *report);
