/* The findings of the text report. */
#pragma once

#include "analyzer/pipeline/analysis.h"

#include <stdio.h>

/* Prints the headline, any caveats, and the findings. */
void text_print_findings(FILE *out, const struct analysis *analysis);

/* Prints the user frames, facts, delayed callbacks and advice of `finding`. */
void text_print_finding_details(FILE *out, const struct analysis *analysis,
                                const struct finding *finding);

/* Prints the number of omitted items, if `count` exceeds `shown_count`. */
void text_print_omitted_count(FILE *out, const char *indent, guint count, guint shown_count,
                              const char *plural_noun);
