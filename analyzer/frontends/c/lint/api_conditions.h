/* Evaluates the conditions of a struct api for one call. */
#pragma once

#include "call_context.h"

bool api_conditions_are_met(struct call_context *context, const struct call_site *call,
                            const struct api *api);

/* Returns a new array of the descriptors (struct abstract_object) that `argument` may be. */
GPtrArray *api_conditions_list_descriptors(struct call_context *context,
                                           const struct flow_node *argument);
