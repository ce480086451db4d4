#include "elf_file.h"

#include <gelf.h>
#include <glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr off_t max_file_bytes = (off_t)16 << 30;
constexpr uint64_t max_table_bytes = 512 << 20;
constexpr uint64_t max_decompressed_bytes = 1 << 30;

/*
 * libdw maps its files, and copying a new library over an old one first truncates it. This SIGBUS
 * handler maps zeros over the missing page; elf_file_has_changed() then invalidates the result.
 */
static void replace_truncated_page(int signal_number, siginfo_t *fault, void *context)
{
    uintptr_t size = getpagesize();
    void *page = (void *)((uintptr_t)fault->si_addr & -size);
    if (fault->si_code != BUS_ADRERR ||
        mmap(page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void elf_file_init_library(void)
{
    elf_version(EV_CURRENT);
    sigaction(SIGBUS,
              &(struct sigaction){.sa_sigaction = replace_truncated_page, .sa_flags = SA_SIGINFO},
              nullptr);
}

/* Rejects extended section and segment counts (over 65,535): libelf allocates them eagerly. */
static bool is_header_within_limits(int fd)
{
    struct stat status;
    Elf64_Ehdr header;
    return fstat(fd, &status) == 0 && status.st_size <= max_file_bytes &&
           pread(fd, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           (header.e_shnum != 0 || header.e_shoff == 0) && header.e_phnum != PN_XNUM;
}

/* Returns 0 if `section` is not compressed. libelf would read the whole section to get its size. */
static uint64_t get_decompressed_size(int fd, const GElf_Shdr *section)
{
    union {
        Elf64_Chdr header;
        struct __attribute__((packed)) {
            char magic[4];
            uint64_t size;
        } legacy; /* of a .zdebug section */
    } start = {};
    if ((section->sh_flags & SHF_ALLOC) ||
        pread(fd, &start, sizeof start, (off_t)section->sh_offset) != sizeof start)
        return 0;
    if (section->sh_flags & SHF_COMPRESSED)
        return start.header.ch_size;
    return memcmp(start.legacy.magic, "ZLIB", 4) == 0 ? GUINT64_FROM_BE(start.legacy.size) : 0;
}

static uint64_t get_table_size(int fd, const GElf_Shdr *section)
{
    bool is_table = section->sh_type != SHT_PROGBITS && section->sh_type != SHT_NOBITS &&
                    section->sh_type != SHT_RELA;
    return is_table ? MAX(section->sh_size, get_decompressed_size(fd, section)) : 0;
}

static bool are_sections_within_limit(Elf *elf, int fd,
                                      uint64_t (*get_size)(int, const GElf_Shdr *),
                                      uint64_t remaining_bytes)
{
    GElf_Shdr section;
    for (Elf_Scn *descriptor = nullptr;
         (descriptor = elf_nextscn(elf, descriptor)) && gelf_getshdr(descriptor, &section);) {
        uint64_t size = get_size(fd, &section);
        if (size > remaining_bytes)
            return false;
        remaining_bytes -= size;
    }
    return true;
}

Elf *elf_file_open(int fd, Elf_Cmd command)
{
    Elf *elf = is_header_within_limits(fd) ? elf_begin(fd, command, nullptr) : nullptr;
    if (elf && !are_sections_within_limit(elf, fd, get_table_size, max_table_bytes))
        g_clear_pointer(&elf, elf_end);
    return elf;
}

bool elf_file_is_safe_for_libdw(Elf *elf, int fd)
{
    return elf && are_sections_within_limit(elf, fd, get_decompressed_size, max_decompressed_bytes);
}

bool elf_file_has_changed(int fd, const struct stat *previous)
{
    struct stat current;
    return fstat(fd, &current) != 0 || current.st_size != previous->st_size ||
           current.st_mtim.tv_sec != previous->st_mtim.tv_sec ||
           current.st_mtim.tv_nsec != previous->st_mtim.tv_nsec;
}
