/* A target's ELF file. Its sizes are untrusted, and it may change while it is being read. */
#pragma once

#include <libelf.h>
#include <sys/stat.h>

/* Call once, before elf_file_open(). */
void elf_file_init_library(void);

/* Returns NULL unless `fd` is a 64-bit ELF file within the size limits. */
Elf *elf_file_open(int fd, Elf_Cmd command);

/* Whether the compressed sections are within the limit. libdw decompresses them all on open. */
bool elf_file_is_safe_for_libdw(Elf *elf, int fd);

/* Whether the size or modification time of `fd` differs from `previous`. */
bool elf_file_has_changed(int fd, const struct stat *previous);
