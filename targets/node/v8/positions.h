/* Decodes V8's tables that map a code offset to a source position. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct position {
    int32_t offset;   /* in the script; -1 if it is not known */
    int32_t inlining; /* the index of the inlined call that contains it; -1 if none */
};

enum {
    OPERAND_SCALES = 3,
    FUNCTION_ENTRY_OFFSET = -1, /* the code offset that V8 gives to a function's prologue */
    UNKNOWN_OFFSET = -2,
};

struct byte_cursor {
    const uint8_t *bytes;
    size_t size;
    size_t offset;
};

/* `bytes` may be NULL, and must outlive the cursor. */
struct byte_cursor byte_cursor_create(GBytes *bytes);

/* The entries of a source position table. */
struct position_iterator {
    struct byte_cursor cursor;
    int flag_bits;
    int64_t code_offset;
    uint64_t packed_position;
};

struct position_iterator position_iterator_create(GBytes *table, int flag_bits);

/* Returns false at the end of the table. A truncated entry leaves the cursor before the end. */
[[nodiscard]] bool position_iterator_next(struct position_iterator *iterator);

struct position position_unpack(uint64_t packed);

/* Returns the position of the code at `code_offset`. `table` may be NULL. */
struct position position_find(GBytes *table, int flag_bits, int64_t code_offset);

/*
 * Advances `bytecode` by one instruction, or returns false if there is no complete one. `sizes` has
 * a row for each operand scale, with the size of each bytecode.
 */
[[nodiscard]] bool bytecode_skip_instruction(struct byte_cursor *bytecode, GBytes *sizes);

/* The inputs that map an offset in baseline code to an offset in its bytecode. */
struct baseline_tables {
    GBytes *offsets; /* the length of the prologue, then of each bytecode's machine code */
    GBytes *bytecode;
    GBytes *sizes;
};

/* Returns the offset of the bytecode that the machine code at `code_offset` implements. */
int64_t baseline_find_bytecode(struct baseline_tables tables, uint64_t code_offset);

/* Whether `tables` has one length for each bytecode, and their sum fits in `code_size`. */
bool baseline_tables_are_valid(struct baseline_tables tables, uint64_t code_size);
