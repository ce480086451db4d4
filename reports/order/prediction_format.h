/* Formatting of calls, races and undecided reasons. The caller frees each non-const result. */
#pragma once

#include "analyzer/order/prediction.h"

/* "app.c:12" */
char *prediction_format_location(const struct source_site *site);

/* "timeout 10 ms" */
char *prediction_format_call_kind(const struct predicted_call *call);

/* Returns the condition under which race->second runs first. */
char *prediction_format_race_condition(const struct race *race);

const char *prediction_get_undecided_name(enum undecided_kind kind);
char *prediction_format_undecided_reason(const struct undecided_reason *reason);
