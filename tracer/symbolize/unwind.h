/*
 * Unwinds a stack copy with the modules' .eh_frame, so that code needs no frame pointers. Code
 * without call frame information, such as a JIT's, is unwound by frame pointers.
 */
#pragma once

#include "bpf/messages.h"
#include "code_map.h"
#include "symbols.h"

struct stack_address {
    uint64_t address;
    enum address_role role;
    uint64_t frame_pointer; /* these two only with JIT code; 0 if they are not known */
    uint64_t stack_pointer;
};

struct unwound_stack {
    const struct code_map *code;
    const struct stack_copy *copy;
    size_t count;
    struct stack_address addresses[MAX_STACK_FRAMES]; /* innermost first */
};

/* Stops at the first uncertain frame. */
void unwind_stack(struct code_map *code, const struct stack_copy *copy,
                  struct unwound_stack *stack);

/* Whether .eh_frame covers `address`. Call unwind_stack() first. */
bool unwind_has_cfi(const struct code_map *code, uint64_t address);

/* Returns false if `copy` does not contain `address`. */
bool stack_copy_read_word(const struct stack_copy *copy, uint64_t address, uint64_t *word);

void unwinder_free(struct unwinder *unwinder);
