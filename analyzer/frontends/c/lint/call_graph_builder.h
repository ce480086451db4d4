/* The entry point of lint's C front end. */
#pragma once

#include "analyzer/lint/call_graph.h"
#include "apis.h"
#include "source_list.h"

/*
 * Parses `sources`, and returns the call graph of their callbacks. A file that does not parse has
 * an `error` in the graph. Returns NULL only if the points-to analysis exceeds its limit.
 */
struct call_graph *c_build_call_graph(const struct source_list *sources, const struct apis *apis,
                                      GError **error);
