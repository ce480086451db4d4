/* GCC's @FILE arguments. */
#pragma once

#include "common/base/error.h"

/*
 * Returns `arguments` with each @FILE replaced by the arguments in FILE, recursively. As in GCC,
 * every relative FILE is resolved against `directory` (NULL for the working directory), not against
 * the response file that names it. Returns NULL if a file is unreadable, malformed or in a cycle.
 */
GStrv response_files_expand(char *const *arguments, const char *directory, GError **error);
