/* Functions, files and lines from an ELF file's DWARF. */
#pragma once

#include "address_ranges.h"
#include "common/trace/frame.h"

#include <libelf.h>

struct source_lines;

/* Returns NULL if `elf` is NULL or has no DWARF. `elf` must outlive the result. */
struct source_lines *source_lines_load(Elf *elf);
void source_lines_free(struct source_lines *lines);

/* Visits each range of a unit that has lines. `is_split`: the DIEs are in a .dwo. */
void source_lines_for_each_range(struct source_lines *lines,
                                 void (*visitor)(struct address_range range, bool is_split,
                                                 void *data),
                                 void *data);

/*
 * Fills `frame` and its `inlined_into` chain for the instruction at `address`, or, if
 * `whole_function`, for the declaration of its function.
 */
void source_lines_lookup(struct source_lines *lines, uint64_t address, bool whole_function,
                         struct frame *frame);
