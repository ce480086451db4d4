/* The parts of messages that lint's findings and caveats share. */
#pragma once

#include "analyzer/model/source_location.h"
#include "reports/check/diagnostic_report.h"

/* Takes ownership of `text`. `location` may be zeroed. Its file is made relative to `root`. */
struct located_message lint_create_message(const char *root, struct source_location location,
                                           char *text);

/* Returns "a, b, c, d, e and 12 more", for g_free(). */
char *lint_format_name_list(const GPtrArray *names);
