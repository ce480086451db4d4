/* Comparison of the call sequences of two runs. */
#pragma once

#include "run.h"

typedef void (*inversion_visitor)(const struct predicted_call *first,
                                  const struct predicted_call *second, void *data);

/* Whether the label sequences differ. A truncated run equals any run that it is a prefix of. */
bool inversions_exist(const struct run *a, const struct run *b);

/* Calls `visit` for each pair that `b` has in reverse order, or in which one replaces the other. */
void inversions_find(const struct run *a, const struct run *b, inversion_visitor visit, void *data);
