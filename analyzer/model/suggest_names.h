#pragma once

#include <glib.h>

/* Returns the three of `names` with the least edit distance from `query`, comma-separated. */
char *suggest_names(const char *query, const GPtrArray *names);
