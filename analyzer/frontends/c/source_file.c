#include "source_file.h"

struct source_file *source_file_new(const char *path, const char *directory, char *const *flags)
{
    struct source_file source = {g_strdup(path), g_strdup(directory),
                                 .flags = g_strdupv((char **)flags),
                                 .warnings = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&source, sizeof source);
}

void source_file_free(struct source_file *source)
{
    if (!source)
        return;
    g_free(source->path);
    g_free(source->directory);
    g_strfreev(source->command);
    g_strfreev(source->flags);
    g_ptr_array_unref(source->warnings);
    g_clear_error(&source->error);
    g_free(source);
}

char *source_file_resolve_path(const struct source_file *source)
{
    return source->directory ? g_canonicalize_filename(source->path, source->directory)
                             : g_strdup(source->path);
}
