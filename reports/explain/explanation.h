/* The text output of `explain`. */
#pragma once

#include "analyzer/explain/explain.h"

void explanation_print(FILE *out, const struct trace *trace, const struct explanation *explanation);
