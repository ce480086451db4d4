/* Finds the separate debug information of an ELF file. */
#pragma once

#include <libelf.h>
#include <sys/types.h>

/*
 * Returns a descriptor of a file with the build id of `elf`, or -1. Searches
 * /usr/lib/debug/.build-id and the .gnu_debuglink paths, each first under the root directory of
 * `pid` and then under the tracer's.
 */
int debug_file_open(Elf *elf, const char *path, pid_t pid);
