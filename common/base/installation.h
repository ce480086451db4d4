/* Locates loopscope's own files, in a build directory or under an installation prefix. */
#pragma once

/*
 * Returns the real path of `name` in the first of `directories` that contains it, or NULL. The
 * array ends with NULL, and relative entries are resolved against the executable's directory. The
 * caller frees the result.
 */
char *installation_find_file(const char *const *directories, const char *name);
