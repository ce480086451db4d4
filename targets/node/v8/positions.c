#include "positions.h"

#include <stdckdint.h>

enum {
    OFFSET_BITS = 30,
    INLINING_BITS = 16,
    PREFIX_COUNT = 4, /* the first bytecodes: wide, extra wide, and the debug variant of each */
};

struct byte_cursor byte_cursor_create(GBytes *bytes)
{
    struct byte_cursor cursor = {};
    if (bytes)
        cursor.bytes = g_bytes_get_data(bytes, &cursor.size);
    return cursor;
}

/* LEB128. */
static bool read_varint(struct byte_cursor *cursor, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->offset < cursor->size; shift += 7) {
        uint8_t byte = cursor->bytes[cursor->offset++];
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

struct position position_unpack(uint64_t packed)
{
    if (packed & 1) /* it is in V8's own sources */
        return (struct position){-1, -1};
    return (struct position){(int32_t)(packed >> 1 & ((1U << OFFSET_BITS) - 1)) - 1,
                             (int32_t)(packed >> (1 + OFFSET_BITS) & ((1U << INLINING_BITS) - 1)) -
                                 1};
}

struct position_iterator position_iterator_create(GBytes *table, int flag_bits)
{
    return (struct position_iterator){byte_cursor_create(table), flag_bits, FUNCTION_ENTRY_OFFSET};
}

/* An entry is the code offset's delta above the flag bits, then the position's delta in zigzag. */
bool position_iterator_next(struct position_iterator *iterator)
{
    struct byte_cursor cursor = iterator->cursor;
    uint64_t code_delta;
    uint64_t position_delta;
    if (!read_varint(&cursor, &code_delta) || !read_varint(&cursor, &position_delta))
        return false;
    iterator->cursor = cursor;
    iterator->code_offset += (uint32_t)(code_delta >> iterator->flag_bits);
    iterator->packed_position += (position_delta >> 1) ^ -(position_delta & 1);
    return true;
}

struct position position_find(GBytes *table, int flag_bits, int64_t code_offset)
{
    struct position_iterator entry = position_iterator_create(table, flag_bits);
    uint64_t packed = 0;
    while (position_iterator_next(&entry) && entry.code_offset <= code_offset)
        packed = entry.packed_position;
    return position_unpack(packed);
}

bool bytecode_skip_instruction(struct byte_cursor *bytecode, GBytes *sizes)
{
    struct byte_cursor rows = byte_cursor_create(sizes);
    size_t opcode_count = rows.size / OPERAND_SCALES;
    size_t scale = 0;
    if (bytecode->offset < bytecode->size && bytecode->bytes[bytecode->offset] < PREFIX_COUNT)
        scale = 1 + bytecode->bytes[bytecode->offset++] % 2;
    if (bytecode->offset >= bytecode->size || bytecode->bytes[bytecode->offset] >= opcode_count)
        return false;
    uint8_t size = rows.bytes[scale * opcode_count + bytecode->bytes[bytecode->offset]];
    bytecode->offset += size;
    return size > 0 && bytecode->offset <= bytecode->size;
}

int64_t baseline_find_bytecode(struct baseline_tables tables, uint64_t code_offset)
{
    struct byte_cursor lengths = byte_cursor_create(tables.offsets);
    struct byte_cursor bytecode = byte_cursor_create(tables.bytecode);
    uint64_t end;
    if (!read_varint(&lengths, &end))
        return UNKNOWN_OFFSET;
    if (code_offset < end)
        return FUNCTION_ENTRY_OFFSET;
    for (uint64_t length; read_varint(&lengths, &length);) {
        end += length;
        if (code_offset < end)
            return (int64_t)bytecode.offset;
        if (!bytecode_skip_instruction(&bytecode, tables.sizes))
            break;
    }
    return UNKNOWN_OFFSET;
}

bool baseline_tables_are_valid(struct baseline_tables tables, uint64_t code_size)
{
    struct byte_cursor lengths = byte_cursor_create(tables.offsets);
    struct byte_cursor bytecode = byte_cursor_create(tables.bytecode);
    uint64_t end;
    if (!read_varint(&lengths, &end))
        return false;
    for (uint64_t length; read_varint(&lengths, &length);)
        if (ckd_add(&end, end, length) || !bytecode_skip_instruction(&bytecode, tables.sizes))
            return false;
    return bytecode.offset == bytecode.size && end <= code_size;
}
