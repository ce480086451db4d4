/* Reading V8 strings from a heap fixture in this process. */
#include "targets/node/v8/v8_string.h"
#include "tests/support/support.h"

#include <unistd.h>

struct string {
    uint64_t map;
    uint32_t hash;
    uint32_t length;
    char characters[8];
};

Test(v8_heap, string_is_read_through_a_forwarding_pointer)
{
    struct v8_heap heap = {getpid(),
                           {.map_type = 12, .string_length = 12, .string_characters = 16}};
    static uint64_t one_byte_map[2] = {0, UINT64_C(8) << 32};
    static struct string moved = {0, 0, 5, "hello"};
    static struct string original = {0, 0, 5, "hello"};
    moved.map = (uintptr_t)one_byte_map + 1;
    cr_assert_null(v8_string_read(&heap, (uintptr_t)&original + 1, 100));
    original.map = (uintptr_t)&moved;
    g_autofree char *text = v8_string_read(&heap, (uintptr_t)&original + 1, 100);
    cr_assert_str_eq(text, "hello");
}

Test(v8_heap, reads_for_one_stack_have_a_quota)
{
    struct v8_heap heap = {getpid(),
                           {.map_type = 12, .string_length = 12, .string_characters = 16}};
    static uint64_t one_byte_map[2] = {0, UINT64_C(8) << 32};
    static struct string string = {0, 0, 5, "hello"};
    string.map = (uintptr_t)one_byte_map + 1;
    cr_assert(heap_reserve_quota(&heap, (128 << 20) - 7));
    bool is_wide;
    g_autoptr(GBytes) units = v8_string_read_units(&heap, (uintptr_t)&string + 1, 100, &is_wide);
    cr_assert_not_null(units);
    cr_assert_null(v8_string_read_units(&heap, (uintptr_t)&string + 1, 100, &is_wide));
}
