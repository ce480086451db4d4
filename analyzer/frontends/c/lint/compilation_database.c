#include "compilation_database.h"

#include "analyzer/lint/json_file.h"

static GStrv parse_entry_command(const json_t *entry, GError **error)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = json_string_value(json_object_get(entry, "command"));
    GStrv argv = nullptr;
    if (!json_array_size(arguments) && !command)
        set_error(error, FAILURE_INPUT, "it has neither \"arguments\" nor \"command\"");
    if (!json_array_size(arguments))
        return command && g_shell_parse_argv(command, nullptr, &argv, error) ? argv : nullptr;
    argv = g_new0(char *, json_array_size(arguments) + 1);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        argv[i] = g_strdup(json_string_value(json_array_get(arguments, i)) ?: "");
    return argv;
}

struct database {
    const char *path;
    GHashTable *selected_paths; /* real paths; empty for all */
};

static bool add_entry(struct source_list *list, const struct database *database, json_t *entry,
                      GError **error)
{
    const char *file;
    const char *given_directory;
    if (json_unpack(entry, "{s:s, s:s}", "file", &file, "directory", &given_directory) != 0)
        return set_error(error, FAILURE_INPUT, "it lacks \"file\" or \"directory\"");
    g_autofree char *database_directory = g_path_get_dirname(database->path);
    g_autofree char *base = g_canonicalize_filename(database_directory, nullptr);
    g_autofree char *directory = g_canonicalize_filename(given_directory, base);
    g_autofree char *real_path = source_resolve_real_path(file, directory);
    if (g_hash_table_size(database->selected_paths) &&
        !g_hash_table_contains(database->selected_paths, real_path))
        return true;
    bool is_c = !source_has_non_c_extension(file);
    list->non_c_file_count += !is_c;
    struct source_file *source = is_c ? source_list_add(list, file, directory) : nullptr;
    if (source && !(source->command = parse_entry_command(entry, &source->error)))
        g_prefix_error(&source->error, "%s: the entry for %s is invalid: ", database->path, file);
    return true;
}

static bool add_entries(struct source_list *list, const struct database *database, GError **error)
{
    json_auto_t *entries = json_file_read(database->path, error);
    if (!json_is_array(entries))
        return entries && set_error(error, FAILURE_INPUT, "%s is not an array of compile commands",
                                    database->path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!add_entry(list, database, json_array_get(entries, i), error)) {
            g_prefix_error(error, "%s: entry %zu: ", database->path, i + 1);
            return false;
        }
    }
    return true;
}

static bool check_names_found(const struct source_list *list, const char *database,
                              char *const *names, GError **error)
{
    for (; *names; names++) {
        g_autofree char *real_path = source_resolve_real_path(*names, nullptr);
        if (!source_check_name(*names, error))
            return false;
        if (!g_hash_table_contains(list->real_paths, real_path))
            return set_error(error, FAILURE_INPUT, "%s is not in %s", *names, database);
    }
    return list->files->len || set_error(error, FAILURE_INPUT, "%s lists no C file", database);
}

bool compilation_database_read(const char *path, char *const *names, struct source_list *list,
                               GError **error)
{
    g_autofree char *file_path = g_file_test(path, G_FILE_TEST_IS_DIR)
                                     ? g_build_filename(path, DATABASE_NAME, nullptr)
                                     : g_strdup(path);
    g_autoptr(GHashTable) selected_paths =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (char *const *name = names; *name; name++)
        g_hash_table_add(selected_paths, source_resolve_real_path(*name, nullptr));
    return add_entries(list, &(struct database){file_path, selected_paths}, error) &&
           check_names_found(list, file_path, names, error);
}
