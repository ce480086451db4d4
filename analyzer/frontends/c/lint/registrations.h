#pragma once

#include "context_table.h"

/*
 * Adds a node for each callback that `call` passes to the library function `registrar`. A callback
 * keeps its first registration that no comment suppresses, if it has one.
 */
void registrations_add(struct context_table *contexts, struct call_context *context,
                       const struct call_site *call, const struct function *registrar);
