#pragma once

#include "context_table.h"

/*
 * Inspects the library calls of all functions, whether or not a callback reaches them. Adds a node
 * for each callback that they register, and classifies the descriptors that they open or modify.
 */
void library_calls_scan(struct context_table *contexts);
