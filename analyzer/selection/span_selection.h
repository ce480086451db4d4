/* Divides the span limit of a selection among its loops, and reads the spans that fit. */
#pragma once

#include "selection.h"

/* Fills in each of `selection->loops`. The stalls and the loops must have been selected. */
[[nodiscard]] bool select_spans(const struct timeline_selection *selection,
                                struct selection_limits limits, GError **error);
