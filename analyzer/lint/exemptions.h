#pragma once

#include "analyzer/check/budgets.h"
#include "lint.h"

/* Suppresses the findings that the config file exempts. `budgets` must outlive `lint`. */
void lint_apply_exemptions(struct lint *lint, const struct budgets *budgets);
