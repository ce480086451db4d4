#pragma once

#include "lint.h"

/*
 * Adds the shortest path from each callback to each blocking call, preferring unsuppressed paths.
 * The calls are sorted by location.
 */
void lint_find_blocking_paths(struct lint *lint);
