/* Formats the ordering rules that applied to two calls. The caller frees the result. */
#pragma once

#include "analyzer/explain/explain.h"
#include "reports/format/format.h"

char *format_order_link(const struct trace *trace, const struct explanation *explanation,
                        int index);
char *format_order_verdict(const struct trace *trace, const struct explanation *explanation);
