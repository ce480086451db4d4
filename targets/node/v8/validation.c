#include "validation.h"

#include "positions.h"
#include "v8_string.h"

enum {
    MAX_FLAG_BITS = 4,
    MAX_NAME_DISTANCE = 64 << 10, /* a constructor has the name of its class */
};

bool validate_script(const struct v8_heap *heap, tagged_t script)
{
    tagged_t name = heap_read_word(heap, script, heap->layout.script_name);
    tagged_t source = heap_read_word(heap, script, heap->layout.script_source);
    return v8_is_string(heap, source) && name != source && v8_is_optional_string(heap, name);
}

/* V8 composes names such as "Cart.total" and "get total". */
static const char *get_last_component(const char *name)
{
    for (const char *separator; (separator = strpbrk(name, ". "));)
        name = separator + 1;
    return name;
}

bool validate_function_name(const struct v8_heap *heap, const struct v8_function *function,
                            tagged_t scope, tagged_t source)
{
    struct source_range range = function->range;
    uint32_t source_length = v8_string_get_length(heap, source);
    if (range.start < 0 || range.start > range.end || (uint32_t)range.end > source_length)
        return false;
    if (function->is_top_level)
        return range.start == 0 && (uint32_t)range.end == source_length;
    if (!scope_info_is_consistent(heap, scope))
        return false;
    if (!function->name)
        return true;
    uint32_t length = MIN(range.start, MAX_NAME_DISTANCE);
    return v8_string_contains_word(heap, source, range.start - length, length,
                                   get_last_component(function->name));
}

static bool advance_to_instruction(struct byte_cursor *bytecode, GBytes *sizes, int64_t offset)
{
    while ((int64_t)bytecode->offset < offset)
        if (!bytecode_skip_instruction(bytecode, sizes))
            return false;
    return (int64_t)bytecode->offset == offset;
}

/*
 * One flag bit too few doubles the offsets, and one too many halves them. So the last entry must be
 * in the second half of the bytecode, and each must be at an instruction. Without `sizes` that is
 * known only of a final Return, which is one byte.
 */
static bool has_valid_entries(const struct v8_function *function, struct position_iterator entry,
                              GBytes *bytecode, GBytes *sizes)
{
    struct byte_cursor instruction = byte_cursor_create(bytecode);
    int64_t bytecode_size = (int64_t)instruction.size;
    bool has_sizes = g_bytes_get_size(sizes) > 0;
    if (!position_iterator_next(&entry) || entry.code_offset != FUNCTION_ENTRY_OFFSET ||
        position_unpack(entry.packed_position).offset != function->range.start)
        return false;
    while (position_iterator_next(&entry))
        if (!source_range_contains(function->range,
                                   position_unpack(entry.packed_position).offset) ||
            (has_sizes && !advance_to_instruction(&instruction, sizes, entry.code_offset)))
            return false;
    return entry.cursor.offset == entry.cursor.size && entry.code_offset < bytecode_size &&
           entry.code_offset >= (has_sizes ? bytecode_size / 2 : bytecode_size - 1);
}

int validate_position_table(const struct v8_function *function, GBytes *table, GBytes *bytecode,
                            GBytes *sizes)
{
    for (int flag_bits = 1; flag_bits <= MAX_FLAG_BITS; flag_bits++)
        if (has_valid_entries(function, position_iterator_create(table, flag_bits), bytecode,
                              sizes))
            return flag_bits;
    return 0;
}
