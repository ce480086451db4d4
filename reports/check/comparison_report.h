/* A comparison of two runs, as text or as JSON. */
#pragma once

#include "analyzer/check/comparison.h"

void comparison_print_text(FILE *out, const struct comparison *comparison);
void comparison_print_json(FILE *out, const struct comparison *comparison);
