/* Reads source lines with a process's root directory and file system credentials. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MAX_QUOTED_BYTES = 200, /* of a source line */
};

struct source_reader;

/*
 * Returns NULL if `pid` has exited. A file modified after `built_us`, a wall-clock time, does not
 * match the code, and is not read.
 */
struct source_reader *source_reader_new(pid_t pid, int64_t built_us);

/* The reference count is atomic, and `reader` may be NULL. */
struct source_reader *source_reader_ref(struct source_reader *reader);
void source_reader_unref(struct source_reader *reader);

/* Returns `line` of `path` without its indentation, or NULL. The caller frees it. */
char *source_reader_read_line(struct source_reader *reader, const char *path, uint32_t line);

/* The functions below accept a NULL `reader`, which can read no file. */

/*
 * Returns `path` relative to the process's working directory or to a directory that has a file
 * named `manifest_name`, or else its last two components. Returns NULL if `path` is relative. The
 * caller frees it.
 */
char *source_reader_shorten_path(const struct source_reader *reader, const char *path,
                                 const char *manifest_name);

/* Reads the file whatever its age. On failure, returns NULL and sets errno. */
GBytes *source_reader_read_file(const struct source_reader *reader, const char *path,
                                size_t max_bytes, int64_t *modified_us);
bool source_reader_has_file(const struct source_reader *reader, const char *path);
int64_t source_reader_get_built_us(const struct source_reader *reader);
const char *source_reader_get_working_directory(const struct source_reader *reader);
