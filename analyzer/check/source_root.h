/* Paths relative to the repository root. The caller frees the results. */
#pragma once

#include <glib.h>

/* Returns the root of the Git checkout that contains the working directory, or that directory. */
char *source_root_find(void);

/* Returns `path` relative to `root` if it is under `root`, and otherwise unchanged. */
char *source_root_shorten(const char *root, const char *path);

/* Like source_root_shorten(), but also resolves a `path` that was built in another checkout. */
char *source_root_make_relative(const char *root, const char *path);

/* Whether `pattern` matches the file or a parent directory; at any depth if it has no slash. */
bool source_path_matches(const char *pattern, const char *relative_path);
