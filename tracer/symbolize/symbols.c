#include "symbols.h"

#include "address_ranges.h"
#include "demangle.h"
#include "elf_file.h"
#include "source_lines.h"

#include <gelf.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LOOKUPS_PER_PAGE_RELEASE = 16,
};

struct symbols {
    Elf *elf;
    Elf *debug_elf;
    GArray *names; /* ranges: the item is the name, and the value its rank among its aliases */
    struct source_lines *lines;
    unsigned lookup_count;
};

/* Each lookup faults in the adjacent pages, so the whole string table would become resident. */
static void release_pages(Elf *elf)
{
    size_t size;
    char *bytes = elf_rawfile(elf, &size);
    if (bytes)
        madvise(bytes, size, MADV_DONTNEED);
}

/* Ranks the aliases of a function: exported names first, then fewer leading underscores. */
static uint64_t compute_alias_rank(const char *name, bool is_exported)
{
    uint64_t underscores = 0;
    while (name[underscores] == '_' && underscores < 100)
        underscores++;
    return (is_exported ? 1000 : 500) - underscores;
}

static void index_table(GArray *names, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    GElf_Sym symbol;
    Elf_Data *data = elf_getdata(section, nullptr);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            address_ranges_add(names, (struct address_range){
                                          symbol.st_value, symbol.st_value + symbol.st_size, name,
                                          compute_alias_rank(name, header->sh_type == SHT_DYNSYM)});
    }
    release_pages(elf);
}

static void index_names(GArray *names, Elf *elf)
{
    for (Elf_Scn *section = nullptr; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            index_table(names, elf, section, &header);
    }
}

static struct source_lines *load_lines(Elf *elf, int fd)
{
    return elf_file_is_safe_for_libdw(elf, fd) ? source_lines_load(elf) : nullptr;
}

struct symbols *symbols_load(int fd, int debug_fd, bool should_load_lines)
{
    struct symbols *symbols = g_new0(struct symbols, 1);
    symbols->elf = elf_file_open(fd, ELF_C_READ_MMAP);
    symbols->debug_elf = elf_file_open(debug_fd, ELF_C_READ_MMAP);
    symbols->names = address_ranges_new();
    index_names(symbols->names, symbols->elf);
    index_names(symbols->names, symbols->debug_elf);
    address_ranges_sort(symbols->names);
    if (should_load_lines)
        symbols->lines = load_lines(symbols->debug_elf, debug_fd) ?: load_lines(symbols->elf, fd);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    source_lines_free(symbols->lines);
    g_array_unref(symbols->names);
    elf_end(symbols->debug_elf);
    elf_end(symbols->elf);
    g_free(symbols);
}

/* A lambda converted to a function pointer is inlined into a thunk, which has the lambda's name. */
static void fold_lambda(struct frame *frame)
{
    while (frame->inlined_into && frame->inlined_into->inlined_into)
        frame = frame->inlined_into;
    struct frame *outer = frame->inlined_into;
    if (!outer || !outer->function || g_strcmp0(frame->function, "operator()") != 0 ||
        !g_str_has_suffix(outer->function, "}"))
        return;
    g_free(frame->function);
    frame->function = g_steal_pointer(&outer->function);
    frame_clear(outer);
    g_clear_pointer(&frame->inlined_into, g_free);
}

void symbols_lookup(struct symbols *symbols, uint64_t address, enum address_role role,
                    struct frame *frame)
{
    if (role == ADDRESS_RETURN)
        address--; /* into the call, which may be the last instruction of its line */
    if (symbols->lines)
        source_lines_lookup(symbols->lines, address, role == ADDRESS_FUNCTION, frame);
    struct frame *outer = frame;
    while (outer->inlined_into)
        outer = outer->inlined_into;
    /* Debug information gives a C++ function that is local to its file no qualified name. */
    const struct address_range *symbol = address_ranges_find(symbols->names, address);
    if (symbol && (!outer->function || g_str_has_prefix(symbol->item, "_Z"))) {
        g_free(outer->function);
        outer->function = demangle_symbol(symbol->item);
    }
    fold_lambda(frame);
    if (!symbols->lines && ++symbols->lookup_count % LOOKUPS_PER_PAGE_RELEASE == 0)
        release_pages(symbols->elf);
}
