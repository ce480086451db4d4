#include "apis.h"

#include <string.h>

struct api_table {
    GHashTable *by_name;
    GPtrArray *patterns; /* the names that contain '*' */
};

struct apis {
    struct api_table project;
    struct api_table loop_libraries;
    struct api_table libc;
    GHashTable *used; /* the entries that apis_find() returned */
};

static struct api *add_entry(struct api_table *table, const char *name, const struct api *api)
{
    char *key = g_strdup(name);
    struct api *copy = g_memdup2(api, sizeof *api);
    g_assert(!g_hash_table_contains(table->by_name, key));
    g_hash_table_insert(table->by_name, key, copy);
    if (strchr(key, '*'))
        g_ptr_array_add(table->patterns, key);
    return copy;
}

static struct api_table create_table(const struct api *rows)
{
    struct api_table table = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              g_ptr_array_new()};
    for (; rows->names; rows++) {
        g_auto(GStrv) names = g_strsplit(rows->names, " ", -1);
        for (char **name = names; *name; name++)
            add_entry(&table, *name, rows);
    }
    return table;
}

static void clear_table(struct api_table *table)
{
    g_hash_table_unref(table->by_name);
    g_ptr_array_unref(table->patterns);
}

struct apis *apis_new(void)
{
    struct apis apis = {create_table(&(struct api){}), create_table(loop_apis),
                        create_table(libc_apis), g_hash_table_new(nullptr, nullptr)};
    return g_memdup2(&apis, sizeof apis);
}

void apis_free(struct apis *apis)
{
    if (!apis)
        return;
    g_hash_table_unref(apis->used);
    clear_table(&apis->project);
    clear_table(&apis->loop_libraries);
    clear_table(&apis->libc);
    g_free(apis);
}

struct api *apis_configure(struct apis *apis, const char *name)
{
    struct api_table *project = &apis->project;
    return g_hash_table_lookup(project->by_name, name) ?: add_entry(project, name, &(struct api){});
}

static const struct api *find_entry(const struct api_table *table, const char *name)
{
    const struct api *api = g_hash_table_lookup(table->by_name, name);
    for (guint i = 0; !api && i < table->patterns->len; i++)
        if (g_pattern_match_simple(table->patterns->pdata[i], name))
            api = g_hash_table_lookup(table->by_name, table->patterns->pdata[i]);
    return api;
}

const struct api *apis_find(const struct apis *apis, const char *name,
                            enum definition_kind definition)
{
    const struct api *api = find_entry(&apis->project, name);
    if (!api && definition != DEFINED_STATIC)
        api = find_entry(&apis->loop_libraries, name);
    if (!api && definition == DEFINED_NOWHERE)
        api = find_entry(&apis->libc, name);
    g_hash_table_add(apis->used, (void *)api);
    return api;
}

GPtrArray *apis_list_unused(const struct apis *apis)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, apis->project.by_name);
    for (void *name, *api; g_hash_table_iter_next(&entries, &name, &api);)
        if (!g_hash_table_contains(apis->used, api))
            g_ptr_array_add(names, name);
    return names;
}
