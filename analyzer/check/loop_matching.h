/* Pairs the loops of two traces of one program. */
#pragma once

#include "common/trace/trace.h"

/* Returns the matching loop of `old`, or NULL, for each of `new`. The caller frees the array. */
const struct trace_loop **match_loops(const struct trace *old, const struct trace *new);
