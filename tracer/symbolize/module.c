#include "module.h"

#include "debug_file.h"
#include "elf_file.h"
#include "frame_category.h"
#include "language.h"
#include "source_reader.h"
#include "symbols.h"
#include "tracer/os/target_file.h"

#include <errno.h>
#include <gelf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct module_cache {
    GHashTable *by_identity;
};

static void module_free(struct module *module)
{
    symbols_free(module->symbols);
    source_reader_unref(module->sources);
    g_clear_pointer(&module->exports, g_hash_table_unref);
    g_datalist_clear(&module->cache);
    elf_end(module->elf);
    close(module->fd);
    if (module->debug_fd >= 0)
        close(module->debug_fd);
    g_free(module->path);
    g_free(module);
}

struct module_cache *module_cache_new(void)
{
    elf_file_init_library();
    struct module_cache *cache = g_new(struct module_cache, 1);
    cache->by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)module_free);
    return cache;
}

void module_cache_free(struct module_cache *cache)
{
    if (cache)
        g_hash_table_unref(cache->by_identity);
    g_free(cache);
}

guint module_cache_get_size(const struct module_cache *cache)
{
    return g_hash_table_size(cache->by_identity);
}

static gboolean is_not_retained(void *identity, void *module, void *retained)
{
    return !g_hash_table_contains(retained, module);
}

void module_cache_retain(struct module_cache *cache, GHashTable *retained)
{
    g_hash_table_foreach_remove(cache->by_identity, is_not_retained, retained);
}

static const char *get_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t string_table_index;
    return (elf_getshdrstrndx(elf, &string_table_index) == 0
                ? elf_strptr(elf, string_table_index, header->sh_name)
                : nullptr)
               ?: "";
}

static bool has_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    for (Elf_Scn *section = nullptr;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        if (g_str_equal(get_section_name(elf, &header), name))
            return true;
    return false;
}

bool module_has_section(const struct module *module, const char *name)
{
    Elf *debug_file = elf_file_open(module->debug_fd, ELF_C_READ);
    bool is_found = has_section(module->elf, name) || has_section(debug_file, name);
    elf_end(debug_file);
    return is_found;
}

static void find_special_sections(struct module *module)
{
    GElf_Shdr header;
    for (Elf_Scn *section = nullptr;
         (section = elf_nextscn(module->elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = get_section_name(module->elf, &header);
        struct address_range *range = g_str_equal(name, "loopscope_text") ? &module->runtime_code
                                      : g_str_has_prefix(name, ".plt")    ? &module->linker_stubs
                                                                          : nullptr;
        if (range)
            *range = (struct address_range){range->end ? range->start : header.sh_addr,
                                            header.sh_addr + header.sh_size};
    }
}

static const struct language_ops *find_language(struct module *module)
{
    const struct language_ops *const *language = languages;
    while (*language && !(*language)->match_module(module))
        language++;
    return *language;
}

/* Takes ownership of `fd`, which may be -1. */
static struct module *module_open(int fd, const char *path, pid_t pid)
{
    if (fd < 0)
        return nullptr;
    struct module *module = g_new(struct module, 1);
    *module = (struct module){fd, -1, g_strdup(path), .category = categorize_module(path),
                              .elf = elf_file_open(fd, ELF_C_READ)};
    if (!module->elf || fstat(fd, &module->status) != 0) {
        module_free(module);
        errno = ENOEXEC;
        return nullptr;
    }
    find_special_sections(module);
    module->language = module->category == FRAME_SYSTEM ? nullptr : find_language(module);
    if (module->language)
        module->category = FRAME_LOOP;
    module->debug_fd = debug_file_open(module->elf, path, pid);
    int64_t built_s = CLAMP(module->status.st_mtime, 0, UINT32_MAX);
    if (module->category == FRAME_USER)
        module->sources = source_reader_new(pid, (built_s + 1) * G_USEC_PER_SEC - 1);
    return module;
}

static int copy_vdso(void)
{
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd >= 0 &&
        write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

struct module *module_cache_get_vdso(struct module_cache *cache)
{
    const char *name = "[vdso]";
    struct module *module = g_hash_table_lookup(cache->by_identity, name);
    if (!module && (module = module_open(copy_vdso(), name, getpid())))
        g_hash_table_insert(cache->by_identity, g_strdup(name), module);
    return module;
}

struct module *module_cache_get(struct module_cache *cache, pid_t pid, const char *link,
                                const char *path)
{
    struct stat status;
    errno = ENOEXEC;
    if (stat(link, &status) != 0 || !S_ISREG(status.st_mode))
        return nullptr;
    g_autofree char *identity = g_strdup_printf("%jx %jx %jx %jx %lx", (uintmax_t)status.st_dev,
                                                (uintmax_t)status.st_ino, (uintmax_t)status.st_size,
                                                (uintmax_t)status.st_mtime, status.st_mtim.tv_nsec);
    struct module *module = g_hash_table_lookup(cache->by_identity, identity);
    if (!module && (module = module_open(target_file_open(link), path, pid)))
        g_hash_table_insert(cache->by_identity, g_steal_pointer(&identity), module);
    return module;
}

bool module_get_file_offset(const struct module *module, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    }
    return false;
}

bool module_compute_load_bias(const struct module *module, uint64_t start, uint64_t end,
                              uint64_t offset, uint64_t *bias)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            segment.p_offset < offset + (end - start) &&
            offset < segment.p_offset + segment.p_filesz) {
            *bias = (start - offset) - (segment.p_vaddr - segment.p_offset);
            return true;
        }
    }
    return false;
}

static bool range_contains(struct address_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

enum frame_category module_get_category_at(const struct module *module, uint64_t address)
{
    if (range_contains(module->runtime_code, address))
        return FRAME_LOOP;
    bool is_stub = module->category == FRAME_USER && range_contains(module->linker_stubs, address);
    return is_stub ? FRAME_SYSTEM : module->category;
}
