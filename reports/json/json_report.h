/* The report as JSON, which docs/json.md describes. */
#pragma once

#include "analyzer/pipeline/analysis.h"
#include "reports/format/json_stream.h"
#include "reports/format/json_values.h"

void json_print_report(FILE *out, const struct analysis *analysis);

json_t *json_serialize_callback(const struct callback *callback);
json_t *json_serialize_finding(const struct trace *trace, const struct finding *finding);
