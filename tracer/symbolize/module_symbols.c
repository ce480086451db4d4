/* What a module exports and imports, for the recording thread. */
#include "elf_file.h"
#include "module.h"

#include <gelf.h>
#include <string.h>

/* Node's symbol tables take 17 MB, so each is mapped only during the iteration. */
static void visit_symbol_table(int fd, size_t section_index, bool defined, symbol_visitor visitor,
                               void *data)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf *elf = elf_file_open(fd, ELF_C_READ_MMAP);
    Elf_Scn *section = elf_getscn(elf, section_index);
    Elf_Data *table = gelf_getshdr(section, &header) ? elf_getdata(section, nullptr) : nullptr;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        bool is_defined = symbol.st_shndx != SHN_UNDEF;
        if (name && is_defined == defined && (defined || GELF_ST_BIND(symbol.st_info) != STB_WEAK))
            visitor(name, symbol.st_value, symbol.st_size, data);
    }
    elf_end(elf);
}

static void visit_symbols(const struct module *module, bool dynamic_only, bool defined,
                          symbol_visitor visitor, void *data)
{
    GElf_Shdr header;
    for (Elf_Scn *section = nullptr;
         (section = elf_nextscn(module->elf, section)) && gelf_getshdr(section, &header);)
        if (header.sh_type == SHT_DYNSYM || (header.sh_type == SHT_SYMTAB && !dynamic_only))
            visit_symbol_table(module->fd, elf_ndxscn(section), defined, visitor, data);
}

void module_for_each_symbol(const struct module *module, bool exported_only, symbol_visitor visitor,
                            void *data)
{
    visit_symbols(module, exported_only, true, visitor, data);
}

void module_for_each_import(const struct module *module, symbol_visitor visitor, void *data)
{
    visit_symbols(module, true, false, visitor, data);
}

static void clear_prefix_on_match(const char *name, uint64_t address, uint64_t size, void *query)
{
    const char **prefix = query;
    if (*prefix && g_str_has_prefix(name, *prefix))
        *prefix = nullptr;
}

bool module_has_import_prefix(const struct module *module, const char *prefix)
{
    module_for_each_import(module, clear_prefix_on_match, &prefix);
    return !prefix;
}

/* Mangled names are numerous, long and rarely queried, so `module->exports` omits them. */
static bool is_mangled(const char *name)
{
    return name[0] == '_' && name[1] == 'Z';
}

static void add_export(const char *name, uint64_t address, uint64_t size, void *exports)
{
    if (!is_mangled(name))
        g_hash_table_insert(exports, g_strdup(name), GSIZE_TO_POINTER(address));
}

struct export_search {
    const char *name;
    uint64_t address;
};

static void match_export(const char *name, uint64_t address, uint64_t size, void *data)
{
    struct export_search *search = data;
    if (strcmp(name, search->name) == 0)
        search->address = address;
}

uint64_t module_find_export(struct module *module, const char *name)
{
    if (is_mangled(name)) {
        struct export_search search = {name};
        module_for_each_symbol(module, true, match_export, &search);
        return search.address;
    }
    if (!module->exports) {
        module->exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
        module_for_each_symbol(module, true, add_export, module->exports);
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(module->exports, name));
}
