#pragma once

#include "libclang.h"

/* Describes the first error, for g_free(). NULL if the file can be analysed. */
char *parse_errors_describe_first(const struct parsed_unit *parsed_unit);
