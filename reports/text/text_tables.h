/* The statistics of the text report. */
#pragma once

#include "analyzer/pipeline/analysis.h"
#include "reports/format/table.h"

/* Prints tables of the loops, phases, queues and callbacks. */
void text_print_tables(FILE *out, const struct analysis *analysis);

#define TIME_HEADINGS "calls", "wait p50", "p99", "max", "run p50", "p99", "max"

/* Adds one cell for each of TIME_HEADINGS. */
void table_add_call_times(struct table *table, const struct call_times *times);
