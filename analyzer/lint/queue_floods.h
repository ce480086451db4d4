#pragma once

#include "lint.h"

/* Adds a path for each cycle of ticks and microtasks that always queue the next one. */
void lint_find_queue_floods(struct lint *lint);
