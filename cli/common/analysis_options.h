/* The analysis options, progress display and trace warnings that commands share. */
#pragma once

#include "analyzer/pipeline/analysis.h"

#define DEFAULT_THRESHOLD "20ms"

#define THRESHOLD_ENTRY(text)                                                                      \
    {"threshold", 0,                                                                               \
     0,           G_OPTION_ARG_FILENAME,                                                           \
     text,        "Minimum duration of a stall (default: " DEFAULT_THRESHOLD ")",                  \
     "TIME"}

#define NO_SOURCE_ENTRY(flag)                                                                      \
    {"no-source", 0, 0, G_OPTION_ARG_NONE, flag, "Omit source lines from the report", nullptr}

/* Parses `text`, the value of --threshold. NULL selects the default. */
[[nodiscard]] bool parse_threshold_option(const char *text, uint64_t *threshold_ns, GError **error);

/* Returns options that show progress. The caller must call status_line_clear() afterwards. */
struct analysis_options create_analysis_options(uint64_t threshold_ns);
struct analysis *analyse_with_progress(const struct trace *trace, uint64_t threshold_ns,
                                       GError **error);
/* Warns on standard error of truncation and lost events, for formats with no field for them. */
void print_trace_caveats(const struct trace *trace, uint64_t lost_count);
