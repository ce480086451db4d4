/* The usage as JSON, from which packaging/manuals.sh generates manual pages and completions. */
#pragma once

#include "options.h"

#include <jansson.h>

#define DUMP_USAGE_OPTION "dump-usage" /* hidden: only the build uses it */

/* `extra_entries` may be NULL. */
json_t *usage_json_create(const struct usage *usage, const GOptionEntry *entries,
                          const GOptionEntry *extra_entries);

/* Prints `document` to standard output. Takes ownership of it. */
void usage_json_print(json_t *document);
