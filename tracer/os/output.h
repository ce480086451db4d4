/*
 * An output file, private to the sudo user and created with that user's credentials. An existing
 * file is unchanged until its replacement is complete.
 */
#pragma once

#include "common/base/error.h"

#include <stdio.h>

struct output {
    FILE *file;
    char *path;
    char *temporary_path; /* the file being written; NULL if it has no name */
    bool is_unnamed;      /* O_TMPFILE: linked to `path` on commit */
    int lock_fd;          /* locks `path` against other recordings, or -1 */
};

/* Makes a write past RLIMIT_FSIZE fail with EFBIG. Opening an output calls this. */
void output_catch_file_size_signal(void);

/* The file is not visible before output_commit(), however this process terminates. */
struct output *output_open(const char *path, GError **error);

/*
 * Opens a trace, of which a prefix is useful: the temporary file survives SIGKILL, and is `path`
 * itself if that did not exist. Fails if another recording has locked `path`.
 */
struct output *output_open_recording(const char *path, GError **error);

/* Sets `error` to describe, from errno, why `path` could not be written. Returns false. */
bool output_set_error(const char *path, enum failure_kind kind, GError **error);

/* Checks whether output_open() would succeed, without creating the file. */
[[nodiscard]] bool output_check(const char *path, GError **error);

/* Creates an unlinked file that exists while `fd` is open. Returns a path to it, or NULL. */
char *output_create_anonymous_file(int *fd, GError **error);

/* Closes the file and renames it to output->path. */
[[nodiscard]] bool output_commit(struct output *output, GError **error);

/* Keeps the temporary file. Returns its path, which the caller frees, or NULL if it has none. */
char *output_keep_temporary_file(struct output *output);

/* Removes the temporary file, unless it was committed. */
void output_free(struct output *output);

typedef struct output output_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_t, output_free)
