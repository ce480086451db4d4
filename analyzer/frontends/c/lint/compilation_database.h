#pragma once

#include "source_list.h"

#define DATABASE_NAME "compile_commands.json"

/*
 * Adds the C files of the database at `path`, which may also be its directory. If `names` is not
 * empty, adds only those files. A file that has several entries gets the command of the first.
 */
[[nodiscard]] bool compilation_database_read(const char *path, char *const *names,
                                             struct source_list *list, GError **error);
