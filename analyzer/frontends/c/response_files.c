#include "response_files.h"

#include "common/base/text_file.h"

constexpr unsigned MAX_RESPONSE_FILES = 2000; /* GCC's limit */

struct expansion {
    const char *directory;
    GStrvBuilder *arguments;
    GHashTable *open_paths; /* of the files that are being expanded */
    unsigned file_count;
};

static bool expand_arguments(struct expansion *expansion, char *const *arguments, GError **error);

static GStrv read_arguments(const char *path, GError **error)
{
    g_autofree char *contents = text_file_read(path, error);
    if (!contents)
        return nullptr;
    g_autoptr(GString) text = g_string_new(contents);
    g_string_replace(text, "\r\n", "\n", 0);
    g_strdelimit(text->str, "\r\f\v", '\n');
    GStrv arguments;
    g_autoptr(GError) syntax_error = nullptr;
    if (g_shell_parse_argv(text->str, nullptr, &arguments, &syntax_error))
        return arguments;
    if (syntax_error->code == G_SHELL_ERROR_EMPTY_STRING)
        return g_new0(char *, 1);
    set_error(error, FAILURE_INPUT, "%s ends inside a quotation or after a backslash", path);
    return nullptr;
}

static bool expand_file(struct expansion *expansion, const char *name, GError **error)
{
    /* Not canonicalized: ".." after a symbolic link must resolve as it does for the compiler. */
    g_autofree char *path = expansion->directory && !g_path_is_absolute(name)
                                ? g_build_filename(expansion->directory, name, nullptr)
                                : g_strdup(name);
    if (g_hash_table_contains(expansion->open_paths, path))
        return set_error(error, FAILURE_INPUT, "response file %s includes itself", path);
    if (++expansion->file_count > MAX_RESPONSE_FILES)
        return set_error(error, FAILURE_INPUT, "more than %u response files", MAX_RESPONSE_FILES);
    g_auto(GStrv) arguments = read_arguments(path, error);
    g_hash_table_add(expansion->open_paths, path);
    bool is_expanded = arguments && expand_arguments(expansion, arguments, error);
    g_hash_table_remove(expansion->open_paths, path);
    return is_expanded;
}

static bool expand_arguments(struct expansion *expansion, char *const *arguments, GError **error)
{
    for (; *arguments; arguments++) {
        if (**arguments != '@') {
            g_strv_builder_add(expansion->arguments, *arguments);
        } else if (!expand_file(expansion, *arguments + 1, error)) {
            if (g_hash_table_size(expansion->open_paths) == 0)
                g_prefix_error(error, "%s: ", *arguments);
            return false;
        }
    }
    return true;
}

GStrv response_files_expand(char *const *arguments, const char *directory, GError **error)
{
    g_autoptr(GStrvBuilder) expanded = g_strv_builder_new();
    g_autoptr(GHashTable) open_paths = g_hash_table_new(g_str_hash, g_str_equal);
    struct expansion expansion = {directory, expanded, open_paths};
    return expand_arguments(&expansion, arguments, error) ? g_strv_builder_end(expanded) : nullptr;
}
