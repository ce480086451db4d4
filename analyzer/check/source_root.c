#include "source_root.h"

#include <stdlib.h>
#include <string.h>

char *source_root_find(void)
{
    g_autofree char *working_directory = realpath(".", nullptr) ?: g_get_current_dir();
    g_autofree char *directory = g_strdup(working_directory);
    for (char *slash; (slash = strrchr(directory, '/')); *slash = '\0') {
        g_autofree char *git_path = g_build_filename(directory, ".git", nullptr);
        if (g_file_test(git_path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&directory);
    }
    return g_steal_pointer(&working_directory);
}

static const char *strip_root(const char *root, const char *path)
{
    size_t length = g_str_equal(root, "/") ? 0 : strlen(root);
    return strncmp(path, root, length) == 0 && path[length] == '/' ? path + length + 1 : nullptr;
}

/* Returns the longest suffix of `path` that is a regular file under `root`, or NULL. */
static const char *find_existing_suffix(const char *root, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *candidate = g_build_filename(root, slash + 1, nullptr);
        if (g_file_test(candidate, G_FILE_TEST_IS_REGULAR))
            return slash + 1;
    }
    return nullptr;
}

char *source_root_shorten(const char *root, const char *path)
{
    return g_strdup(strip_root(root, path) ?: path);
}

char *source_root_make_relative(const char *root, const char *path)
{
    if (!g_path_is_absolute(path))
        return g_strdup(g_str_has_prefix(path, "./") ? path + 2 : path);
    g_autofree char *real_path = realpath(path, nullptr);
    const char *suffix = strip_root(root, path) ?: strip_root(root, real_path ?: path);
    if (suffix)
        return g_strdup(suffix);
    /* If `path` still exists, a match of the base name alone is not sufficient. */
    suffix = find_existing_suffix(root, path);
    return g_strdup(suffix && (!real_path || strchr(suffix, '/')) ? suffix : path);
}

bool source_path_matches(const char *pattern, const char *relative_path)
{
    g_autofree char *canonical = g_canonicalize_filename(pattern, "/");
    bool matches_any_depth =
        !strchr(canonical + 1, '/') && *pattern != '/' && !g_str_has_prefix(pattern, "./");
    g_autofree char *glob =
        g_strconcat(matches_any_depth ? "*" : "", canonical, canonical[1] ? "/*" : "*", nullptr);
    g_autofree char *path =
        g_strconcat(*relative_path == '/' ? "" : "/", relative_path, "/", nullptr);
    return g_pattern_match_simple(glob, path);
}
