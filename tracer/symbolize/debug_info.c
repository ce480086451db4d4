#include "debug_info.h"

#include "elf_file.h"
#include "source_lines.h"

#include <gelf.h>

enum {
    COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc defines from 2.37 */
};

struct inspection {
    const struct module *module;
    uint64_t entry_point;
    enum debug_info_status status;
};

/* The start-up code and libloopscope may have lines in a program that was built without -g. */
static void inspect_range(struct address_range range, bool is_split, void *data)
{
    struct inspection *inspection = data;
    bool is_startup_code =
        range.start <= inspection->entry_point && inspection->entry_point < range.end;
    if (!is_startup_code &&
        module_get_category_at(inspection->module, range.start) == inspection->module->category)
        inspection->status =
            MAX(inspection->status, is_split ? DEBUG_INFO_SPLIT : DEBUG_INFO_COMPLETE);
}

static bool has_zstd_section(Elf *elf)
{
    GElf_Chdr header;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &header) && header.ch_type == COMPRESSION_ZSTD)
            return true;
    return false;
}

static enum debug_info_status inspect_elf(const struct module *module, Elf *elf, int fd)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return DEBUG_INFO_MISSING;
    if (!elf_file_is_safe_for_libdw(elf, fd))
        return DEBUG_INFO_TOO_LARGE;
    struct inspection inspection = {module, header.e_entry, DEBUG_INFO_MISSING};
    struct source_lines *lines = source_lines_load(elf);
    if (lines)
        source_lines_for_each_range(lines, inspect_range, &inspection);
    source_lines_free(lines);
    return inspection.status == DEBUG_INFO_MISSING && has_zstd_section(elf) ? DEBUG_INFO_ZSTD
                                                                            : inspection.status;
}

enum debug_info_status debug_info_inspect(const struct module *module)
{
    const int fds[] = {module->fd, module->debug_fd};
    enum debug_info_status status = DEBUG_INFO_MISSING;
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
        Elf *elf = elf_file_open(fds[i], ELF_C_READ_MMAP);
        enum debug_info_status file_status = inspect_elf(module, elf, fds[i]);
        status = MAX(status, file_status);
        elf_end(elf);
    }
    return status;
}
