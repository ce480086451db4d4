/* Stalled time as folded stacks, which flame graph tools read. */
#pragma once

#include "analyzer/selection/flame_graph.h"

/* Prints a line for each stack: the thread state, the frames (outermost first), microseconds. */
[[nodiscard]] bool folded_print(FILE *out, const struct analysis *analysis,
                                struct time_range window, GError **error);
