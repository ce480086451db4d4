/* The syntax of a suppression comment: "loopscope-ignore: reason". */
#pragma once

#include <stddef.h>

/* If this is false, a front end need not look at the comments in `source_text`. */
bool suppression_marker_occurs_in(const char *source_text, size_t size);

/* Returns the reason on one line, for g_free(), or NULL if `comment` is no suppression comment. */
char *suppression_parse_reason(const char *comment);
