#include "probes.h"

#include "tracer/loops/uprobe_sites.h"

struct probes {
    struct capture_backend *backend;
    pid_t pid;
    GHashTable *modules; /* the set of those already searched for the batch probe */
    GPtrArray *uprobes;
    GPtrArray *phase_uprobes; /* NULL once they have been detached */
    bool has_batch_probe;
    bool has_poll_probes;
    bool imports_epoll;
};

struct probes *probes_new(struct capture_backend *backend, pid_t pid)
{
    struct probes probes = {
        backend, pid, g_hash_table_new(nullptr, nullptr),
        g_ptr_array_new_with_free_func((GDestroyNotify)backend->ops->detach_uprobe),
        g_ptr_array_new_with_free_func((GDestroyNotify)backend->ops->detach_uprobe)};
    return g_memdup2(&probes, sizeof probes);
}

void probes_free(struct probes *probes)
{
    probes_detach_phase_uprobes(probes);
    g_ptr_array_unref(probes->uprobes);
    g_hash_table_unref(probes->modules);
    g_free(probes);
}

void probes_retire(struct probes *probes)
{
    while (probes->uprobes->len)
        probes->backend->ops->retire_uprobe(
            g_ptr_array_steal_index(probes->uprobes, probes->uprobes->len - 1));
}

static bool attach_sites(struct probes *probes, const struct module *module, const GArray *sites,
                         unsigned excluded)
{
    for (guint i = 0; i < sites->len; i++) {
        struct probe_site site = g_array_index(sites, struct probe_site, i);
        GPtrArray *destination =
            uprobe_reports_phase(site.kind) ? probes->phase_uprobes : probes->uprobes;
        if (!destination || excluded & 1U << site.kind)
            continue;
        struct uprobe *uprobe =
            probes->backend->ops->attach_uprobe(probes->backend, probes->pid, module->fd, site);
        if (!uprobe)
            return false;
        g_ptr_array_add(destination, uprobe);
        probes->has_poll_probes |= site.kind == UPROBE_POLL;
    }
    return true;
}

bool probes_attach_batches(struct probes *probes, struct module *module)
{
    if (!g_hash_table_add(probes->modules, module))
        return true;
    g_autoptr(GArray) sites = module_find_batch_probes(module);
    probes->has_batch_probe |= sites->len > 0;
    return attach_sites(probes, module, sites, 0);
}

bool probes_have_batch_probe(const struct probes *probes)
{
    return probes->has_batch_probe;
}

bool probes_attach_loop_uprobes(struct probes *probes, const struct code_map *code,
                                unsigned excluded)
{
    g_autoptr(GPtrArray) modules = code_map_list_modules(code);
    for (guint i = 0; i < modules->len; i++) {
        struct module *module = modules->pdata[i];
        probes->imports_epoll |= module_has_import_prefix(module, "epoll_");
        if (!attach_sites(probes, module, module_get_uprobe_sites(module), excluded))
            return false;
    }
    return true;
}

void probes_detach_phase_uprobes(struct probes *probes)
{
    g_clear_pointer(&probes->phase_uprobes, g_ptr_array_unref);
}

bool probes_cover_polls(const struct probes *probes)
{
    return probes->has_poll_probes && probes->imports_epoll;
}

void probes_list_modules(const struct probes *probes, GHashTable *modules)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, probes->modules);
    for (void *module; g_hash_table_iter_next(&iterator, &module, nullptr);)
        g_hash_table_add(modules, module);
}
