#pragma once

#include "context_table.h"

/* Adds all that is reachable from the callbacks, which must be the only entries of `contexts`. */
void call_edges_add_all(struct context_table *contexts);
