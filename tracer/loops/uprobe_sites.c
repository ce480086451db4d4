#include "uprobe_sites.h"

#include "loop_kind.h"
#include "probe_offset.h"

#include <string.h>

struct symbol_query {
    const char *symbol;
    uint64_t address; /* 0 unless it was found */
};

static GPtrArray *list_groups(struct module *module)
{
    GPtrArray *groups = g_ptr_array_new();
    for (const struct loop_kind_ops *const *kind = loop_kinds; *kind; kind++)
        if ((*kind)->uprobe_groups && (*kind)->match_module(module))
            for (const struct uprobe_group *group = (*kind)->uprobe_groups; group->specs; group++)
                g_ptr_array_add(groups, (void *)group);
    return groups;
}

static void match_symbol(const char *name, uint64_t address, uint64_t size, void *queries)
{
    for (struct symbol_query *query = queries; query->symbol; query++)
        if (name[0] == query->symbol[0] && strcmp(name, query->symbol) == 0)
            query->address = address;
}

/* Returns one query for each spec of `groups`, in order. All share one pass over the symbols. */
static GArray *find_symbols(const struct module *module, const GPtrArray *groups)
{
    GArray *queries = g_array_new(true, false, sizeof(struct symbol_query));
    for (guint i = 0; i < groups->len; i++) {
        const struct uprobe_group *group = groups->pdata[i];
        for (const struct uprobe_spec *spec = group->specs; spec->symbol; spec++)
            g_array_append_vals(queries, &(struct symbol_query){spec->symbol}, 1);
    }
    if (queries->len)
        module_for_each_symbol(module, false, match_symbol, queries->data);
    return queries;
}

/* Returns the query after those of `group`. */
static const struct symbol_query *append_group(const struct module *module,
                                               const struct uprobe_group *group,
                                               const struct symbol_query *query, GArray *sites)
{
    guint initial_length = sites->len;
    bool is_usable = true;
    for (const struct uprobe_spec *spec = group->specs; spec->symbol; spec++, query++) {
        uint64_t offset;
        if (!query->address || !module_get_file_offset(module, query->address, &offset)) {
            is_usable &= !group->requires_all_symbols;
            continue;
        }
        is_usable &= find_emulated_instruction(module, &offset) || !group->requires_emulation;
        g_array_append_vals(sites, &(struct probe_site){offset, .kind = spec->kind}, 1);
    }
    if (!is_usable)
        g_array_set_size(sites, initial_length);
    return query;
}

const GArray *module_get_uprobe_sites(struct module *module)
{
    GArray *sites = g_datalist_get_data(&module->cache, "uprobe sites");
    if (sites)
        return sites;
    sites = g_array_new(false, false, sizeof(struct probe_site));
    g_datalist_set_data_full(&module->cache, "uprobe sites", sites, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) groups = list_groups(module);
    g_autoptr(GArray) queries = find_symbols(module, groups);
    const struct symbol_query *query = (const struct symbol_query *)queries->data;
    for (guint i = 0; i < groups->len; i++)
        query = append_group(module, groups->pdata[i], query, sites);
    return sites;
}

GArray *module_find_batch_probes(const struct module *module)
{
    GArray *sites = g_array_new(false, false, sizeof(struct probe_site));
    module_find_probes(module, "loopscope", "batch", BATCH_REGISTER, sites);
    return sites;
}
