#pragma once

#include "analyzer/pipeline/analysis.h"
#include "lint.h"

/* Adds to each path the stalls in `analysis` that occurred in its call, under its callback. */
void lint_correlate_trace(struct lint *lint, const struct analysis *analysis);
