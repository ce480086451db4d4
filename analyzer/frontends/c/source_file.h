/* A C file, its compiler flags, and the errors and warnings from parsing it. */
#pragma once

#include "common/base/error.h"

struct source_file {
    char *path;
    char *directory;             /* the base of relative paths; NULL for the working directory */
    GStrv command;               /* from a compilation database; may be NULL */
    GStrv flags;                 /* from the command line; they apply after `command` */
    GPtrArray *warnings;         /* a message for each flag that was not used */
    GError *error;               /* why the file was not analysed, or NULL */
    bool used_fallback_standard; /* it has no -std, and parses only as FALLBACK_STANDARD */
};

#define DEFAULT_STANDARD "gnu23"  /* of GCC 15 and later */
#define FALLBACK_STANDARD "gnu17" /* of earlier versions, and of Clang */

/* Copies its arguments. */
struct source_file *source_file_new(const char *path, const char *directory, char *const *flags);
void source_file_free(struct source_file *source);

/* Absolute if the file has a `directory`. For g_free(). */
char *source_file_resolve_path(const struct source_file *source);

typedef struct source_file source_file_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_file_t, source_file_free)
