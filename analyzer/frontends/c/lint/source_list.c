#include "source_list.h"

#include <stdlib.h>

struct source_list *source_list_new(char *const *flags)
{
    struct source_list list = {g_ptr_array_new_with_free_func((GDestroyNotify)source_file_free),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
                               g_strdupv((char **)flags)};
    return g_memdup2(&list, sizeof list);
}

void source_list_free(struct source_list *list)
{
    if (!list)
        return;
    g_ptr_array_unref(list->files);
    g_hash_table_unref(list->real_paths);
    g_strfreev(list->flags);
    g_free(list);
}

char *source_resolve_real_path(const char *path, const char *directory)
{
    g_autofree char *absolute_path = g_canonicalize_filename(path, directory);
    return realpath(absolute_path, nullptr) ?: g_steal_pointer(&absolute_path);
}

struct source_file *source_list_add(struct source_list *list, const char *path,
                                    const char *directory)
{
    if (!g_hash_table_add(list->real_paths, source_resolve_real_path(path, directory)))
        return nullptr;
    struct source_file *source = source_file_new(path, directory, list->flags);
    g_ptr_array_add(list->files, source);
    return source;
}

bool source_has_non_c_extension(const char *path)
{
    return g_regex_match_simple("\\.(C|cc|cp|cpp|CPP|cxx|c\\+\\+|hpp|hh|mm?|cu|[sS]|asm|f\\d*|rc)$",
                                path, G_REGEX_RAW, 0);
}

bool source_check_name(const char *name, GError **error)
{
    if (g_file_test(name, G_FILE_TEST_IS_DIR) || g_str_has_suffix(name, ".json"))
        return set_error(error, FAILURE_INPUT,
                         "%s is not a C file; name the files, or give a build directory with -p",
                         name);
    return !source_has_non_c_extension(name) ||
           set_error(error, FAILURE_INPUT, "%s is not C, the only language that lint supports",
                     name);
}

bool source_list_add_names(struct source_list *list, char *const *names, GError **error)
{
    for (; *names; names++) {
        if (!source_check_name(*names, error))
            return false;
        source_list_add(list, *names, nullptr);
    }
    return true;
}
