#pragma once

#include "analyzer/lint/call_graph.h"
#include "reports/check/diagnostic_report.h"

/* Adds to `report->caveats` the reasons why `graph` may be incomplete. */
void lint_describe_caveats(const struct call_graph *graph, const char *root,
                           struct diagnostic_report *report);
