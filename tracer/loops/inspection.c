#include "inspection.h"

#include "tracer/symbolize/debug_info.h"
#include "uprobe_sites.h"

struct module *inspection_find_module(const struct inspected_program *program,
                                      bool (*predicate)(struct module *module))
{
    for (guint i = 0; i < program->modules->len; i++)
        if (predicate(program->modules->pdata[i]))
            return program->modules->pdata[i];
    return nullptr;
}

bool inspection_has_uprobe(const struct inspected_program *program, enum uprobe_kind kind)
{
    for (guint i = 0; i < program->modules->len; i++) {
        const GArray *sites = module_get_uprobe_sites(program->modules->pdata[i]);
        for (guint j = 0; j < sites->len; j++)
            if (g_array_index(sites, struct probe_site, j).kind == kind)
                return true;
    }
    return false;
}

void inspection_check_with_ebpf(const struct inspected_program *program, struct feature_list *list,
                                bool is_available, const char *name, const char *remedy)
{
    feature_list_check(list, program->has_ebpf && is_available, name,
                       program->has_ebpf ? remedy : "this needs eBPF");
}

void inspection_check_debug_info(const struct inspected_program *program, struct feature_list *list)
{
    static const char *const remedies[] = {
        [DEBUG_INFO_MISSING] = "build it with -g, or install its debug symbols",
        [DEBUG_INFO_TOO_LARGE] = "its debug sections are over the size limit when decompressed",
        [DEBUG_INFO_ZSTD] = "its debug sections are compressed with zstd, which this libdw cannot "
                            "read; use -gz=zlib, or objcopy --decompress-debug-sections",
        [DEBUG_INFO_COMPLETE] = nullptr,
        [DEBUG_INFO_SPLIT] = "it has split DWARF, and .dwo and .dwp files are not read, so inlined "
                             "code is attributed to its caller; build it without -gsplit-dwarf",
    };
    const struct module *executable = program->modules->pdata[0];
    enum debug_info_status status = debug_info_inspect(executable);
    feature_list_check(
        list, module_has_section(executable, ".symtab"), "The names of all its functions",
        "it is stripped, so only those that it exports have names; install its debug "
        "symbols (NAME-dbgsym on Debian)");
    feature_list_check(list, status == DEBUG_INFO_COMPLETE, "Files and lines", remedies[status]);
}
