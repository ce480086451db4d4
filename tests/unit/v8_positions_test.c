/* Property tests of source position tables, on random functions with a known encoding. */
#include "targets/node/v8/positions.h"
#include "targets/node/v8/validation.h"
#include "tests/support/support.h"

enum {
    FIRST_OPCODE = 4, /* those below are prefixes */
    OPCODE_COUNT = 9,
    SOURCE_START = 100,
    SOURCE_END = 5000,
};

struct random_function {
    GByteArray *bytecode;
    GByteArray *table;
    int flag_bits;
    int64_t last_code_offset;
    int32_t last_position;
    GArray *positions; /* the expected position of each byte of the bytecode */
};

/* Opcode FIRST_OPCODE + n takes n + 1 bytes, so FIRST_OPCODE serves as Return. */
static GBytes *create_sizes(void)
{
    uint8_t sizes[OPERAND_SCALES][OPCODE_COUNT] = {};
    for (int opcode = FIRST_OPCODE; opcode < OPCODE_COUNT; opcode++)
        sizes[0][opcode] = opcode - FIRST_OPCODE + 1;
    return g_bytes_new(sizes, sizeof sizes);
}

static void append_varint(GByteArray *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_byte_array_append(bytes, &(uint8_t){value | 0x80}, 1);
    g_byte_array_append(bytes, &(uint8_t){value}, 1);
}

static void append_entry(struct random_function *function, GRand *random, int64_t code_offset,
                         int32_t position)
{
    int64_t delta = 2 * (int64_t)(position - function->last_position);
    append_varint(function->table, (code_offset - function->last_code_offset)
                                           << function->flag_bits |
                                       g_rand_int_range(random, 0, 1 << function->flag_bits));
    append_varint(function->table, delta < 0 ? -2 * delta - 1 : 2 * delta);
    function->last_code_offset = code_offset;
    function->last_position = position;
}

static struct random_function generate_function(GRand *random)
{
    struct random_function function = {g_byte_array_new(),
                                       g_byte_array_new(),
                                       g_rand_int_range(random, 1, 4),
                                       FUNCTION_ENTRY_OFFSET,
                                       -1,
                                       g_array_new(false, false, sizeof(int32_t))};
    append_entry(&function, random, FUNCTION_ENTRY_OFFSET, SOURCE_START);
    for (int remaining = g_rand_int_range(random, 2, 60); remaining > 0; remaining--) {
        uint8_t opcode =
            remaining == 1 ? FIRST_OPCODE : g_rand_int_range(random, FIRST_OPCODE, OPCODE_COUNT);
        if (remaining == 1 || g_rand_boolean(random))
            append_entry(&function, random, function.bytecode->len,
                         g_rand_int_range(random, SOURCE_START, SOURCE_END));
        for (int i = 0; i <= opcode - FIRST_OPCODE; i++) {
            g_byte_array_append(function.bytecode, &opcode, 1);
            g_array_append_val(function.positions, function.last_position);
        }
    }
    return function;
}

Test(v8_positions, validation_finds_the_encoding_and_each_offset_decodes_to_its_position)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(get_env_unsigned("LOOPSCOPE_TEST_SEED", 1));
    g_autoptr(GBytes) sizes = create_sizes();
    g_autoptr(GBytes) no_sizes = g_bytes_new(nullptr, 0);
    const struct v8_function valid = {.range = {SOURCE_START, SOURCE_END}};
    const struct v8_function shifted = {.range = {SOURCE_START - 1, SOURCE_END}};
    for (int iteration = 0; iteration < 2000; iteration++) {
        struct random_function function = generate_function(random);
        g_autoptr(GArray) positions = function.positions;
        g_autoptr(GBytes) bytecode = g_byte_array_free_to_bytes(function.bytecode);
        g_autoptr(GBytes) table = g_byte_array_free_to_bytes(function.table);
        cr_assert_eq(validate_position_table(&valid, table, bytecode, sizes), function.flag_bits);
        cr_assert_eq(validate_position_table(&valid, table, bytecode, no_sizes),
                     function.flag_bits);
        cr_assert_eq(validate_position_table(&shifted, table, bytecode, sizes), 0);
        guint offset = g_rand_int_range(random, 0, (int)positions->len);
        cr_assert_eq(position_find(table, function.flag_bits, offset).offset,
                     g_array_index(positions, int32_t, offset));
    }
}

Test(v8_positions, position_outside_the_function_is_unknown)
{
    const struct v8_function function = {.range = {SOURCE_START, SOURCE_END},
                                         .position_flag_bits = 2};
    cr_assert_eq(function_check_position(&function, SOURCE_START), SOURCE_START);
    cr_assert_eq(function_check_position(&function, 150), 150);
    cr_assert_eq(function_check_position(&function, 0), UNKNOWN_SCRIPT_OFFSET);
}
