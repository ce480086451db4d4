/* The C files to analyse, each with its compiler flags. */
#pragma once

#include "analyzer/frontends/c/source_file.h"

struct source_list {
    GPtrArray *files;       /* struct source_file */
    GHashTable *real_paths; /* set, of `files` */
    GStrv flags;            /* they apply after each file's own flags */
    guint non_c_file_count; /* files that were skipped because they are not C */
};

/* Copies `flags`. */
struct source_list *source_list_new(char *const *flags);
void source_list_free(struct source_list *list);

/* `directory` may be NULL. Returns NULL if the file is already listed. */
struct source_file *source_list_add(struct source_list *list, const char *path,
                                    const char *directory);

/* Adds the files named on the command line. Fails if source_check_name() does for one. */
[[nodiscard]] bool source_list_add_names(struct source_list *list, char *const *names,
                                         GError **error);

/* Fails if `name` is a directory, a JSON file, or a source in another language. */
[[nodiscard]] bool source_check_name(const char *name, GError **error);

bool source_has_non_c_extension(const char *path);

/* Resolves symbolic links if the file exists. `directory` may be NULL. For g_free(). */
char *source_resolve_real_path(const char *path, const char *directory);
