/* Symbolizes the addresses of one ELF file, from its DWARF or else its symbol tables. */
#pragma once

#include "common/trace/frame.h"

enum address_role {
    ADDRESS_FUNCTION,    /* a function's entry: give the line that declares it */
    ADDRESS_RETURN,      /* a return address: give the line of the call */
    ADDRESS_INSTRUCTION, /* where a thread was interrupted */
};

struct symbols;

/* The descriptors must stay open until symbols_free(). `debug_fd` may be -1. */
struct symbols *symbols_load(int fd, int debug_fd, bool should_load_lines);
void symbols_free(struct symbols *symbols);

/* Sets the function, file and line of `frame`, where known, and its `inlined_into` chain. */
void symbols_lookup(struct symbols *symbols, uint64_t address, enum address_role role,
                    struct frame *frame);
