/*
 * Fuzzes the V8 heap readers that name a frame and find its line. The heap starts as a small valid
 * one in the layout of Node 20, and an input is a sequence of `struct edit`.
 */
#include "fuzz.h"
#include "targets/node/v8/instance.h"

#include <sys/mman.h>
#include <unistd.h>

/* Each is also its own instance type, above those of strings. */
enum object {
    SHARED = 128,
    SCOPE,
    SCRIPT,
    BYTECODE,
    BYTES,
    CODE,
    DEOPT,
    LITERALS,
    STREAM,
    FUNCTION,
    DEBUG_INFO,
    INTERPRETER_DATA,
    WRAPPER,
    NAME,
    SOURCE,
    INLININGS,
    OBJECT_END,
};

enum {
    OBJECT_COUNT = OBJECT_END - SHARED,
    OBJECT_WORDS = 16,
    ONE_BYTE_STRING = 8,
    BASELINE = 11,
};

/* At a fixed address, so that a run can be repeated. */
static struct arena {
    uint64_t objects[OBJECT_COUNT][OBJECT_WORDS];
    uint64_t maps[256][2];
} *arena = (void *)0x200000000000;

struct edit {
    uint8_t object;
    uint8_t word;
    uint8_t form;
    uint8_t small;
    uint32_t number;
};

static const struct v8_layout layout = {
    .support = V8_VERIFIED,
    .map_type = 12,
    .type_shared = SHARED,
    .type_script = SCRIPT,
    .type_scope = SCOPE,
    .type_bytecode = BYTECODE,
    .type_code = CODE,
    .type_function = FUNCTION,
    .type_interpreter_data = INTERPRETER_DATA,
    .type_debug_info = DEBUG_INFO,
    .type_shared_wrapper = WRAPPER,
    .type_bytes = BYTES,
    .string_length = 12,
    .string_characters = 16,
    .string_first = 16,
    .string_second = 24,
    .string_resource = 16,
    .function_shared = 24,
    .shared_data = 8,
    .shared_scope = 16,
    .shared_script = 32,
    .shared_flags = 48,
    .shared_parameters = 42,
    .debug_info_script = 24,
    .interpreter_data_bytecode = 8,
    .wrapper_shared = 8,
    .script_source = 8,
    .script_name = 16,
    .scope_local_count_index = 2,
    .scope_locals_index = 3,
    .bytecode_positions = 32,
    .bytecode_data = 54,
    .position_flag_bits = 1,
    .stream_code = 8,
    .stream_instructions = 32,
    .code_data = 16,
    .code_table = 24,
    .code_start = 40,
    .code_flags = 48,
    .code_size = 56,
    .kind_baseline = BASELINE,
    .deopt_literals_index = 2,
    .deopt_shared_index = 6,
    .deopt_inlinings_index = 7,
};

static uint64_t *get_object_slots(unsigned object)
{
    return arena->objects[object % OBJECT_COUNT];
}

static tagged_t tag_pointer(unsigned object)
{
    return (uintptr_t)get_object_slots(object) + 1;
}

static tagged_t create_map(uint8_t type)
{
    arena->maps[type][1] = (uint64_t)type << 32;
    return (uintptr_t)arena->maps[type] + 1;
}

static tagged_t tag_integer(uint32_t value)
{
    return (uint64_t)value << 32;
}

#define PUT(object, type, ...)                                                                     \
    memcpy(get_object_slots(object), (uint64_t[OBJECT_WORDS]){create_map(type), __VA_ARGS__},      \
           sizeof *arena->objects)

static uint64_t get_instruction_start(void)
{
    return (uintptr_t)get_object_slots(STREAM) + layout.stream_instructions;
}

static void init_heap(void)
{
    memset(arena, 0, sizeof *arena);
    PUT(NAME, ONE_BYTE_STRING, tag_integer(1), 'f');
    PUT(SOURCE, ONE_BYTE_STRING, tag_integer(4), 'a' | '\n' << 8 | 'b' << 16 | '\n' << 24);
    PUT(FUNCTION, FUNCTION, 0, 0, tag_pointer(SHARED));
    PUT(SHARED, SHARED, tag_pointer(BYTECODE), tag_pointer(SCOPE), 0, tag_pointer(SCRIPT), 0,
        tag_integer(1));
    PUT(SCOPE, SCOPE, tag_integer(1 << 12), 0, 0, tag_pointer(NAME), 0, tag_integer(2),
        tag_integer(4));
    PUT(SCRIPT, SCRIPT, tag_pointer(SOURCE), tag_pointer(NAME));
    PUT(BYTECODE, BYTECODE, tag_integer(8), 0, 0, tag_pointer(BYTES));
    PUT(BYTES, BYTES, tag_integer(4), 0x04020c00);
    PUT(STREAM, STREAM, tag_pointer(CODE));
    PUT(CODE, CODE, 0, tag_pointer(DEOPT), tag_pointer(BYTES), 0, get_instruction_start(),
        BASELINE + 1, 64);
    PUT(DEOPT, DEOPT, tag_integer(8), 0, 0, tag_pointer(LITERALS), 0, 0, 0, tag_pointer(SHARED),
        tag_pointer(INLININGS));
    PUT(LITERALS, LITERALS, tag_integer(1), tag_pointer(SHARED));
    PUT(INLININGS, BYTES, tag_integer(16), 2, 0);
}

static void apply_edit(struct edit edit)
{
    uint64_t *word = &get_object_slots(edit.object)[edit.word % OBJECT_WORDS];
    const uint64_t values[] = {
        tag_pointer(edit.small), tag_pointer(edit.small) - 1,      create_map(edit.small),
        tag_integer(edit.small), tag_integer(edit.number),         edit.small,
        *word ^ edit.number,     *word ^ tag_integer(edit.number),
    };
    *word = values[edit.form % G_N_ELEMENTS(values)];
}

/* Returns the source position of a frame at `address` if its function is named "f", or else 0. */
static int32_t symbolize_frame(struct v8_instance *instance, const struct code_map *code,
                               uint64_t address)
{
    static struct stack_copy copy = {.address = 4096, .size = 64, .is_current = true};
    const uint64_t slots[] = {get_object_slots(FUNCTION)[1], tag_pointer(BYTECODE), 0,
                              tag_pointer(FUNCTION), tag_pointer(SCOPE)};
    struct stack_address stack_address = {address, ADDRESS_INSTRUCTION, copy.address + sizeof slots,
                                          copy.address};
    struct v8_frame frame = {code, &copy, &stack_address};
    struct source_position locations[MAX_INLINED_FRAMES];
    memcpy(copy.bytes, slots, sizeof slots);
    v8_instance_begin_stack(instance);
    struct v8_function *function = v8_instance_find_function(instance, &frame);
    size_t count = function && function->script
                       ? v8_instance_find_positions(instance, &frame, function, locations)
                       : 0;
    int32_t position = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = locations[i].function->name;
        g_assert(!name || g_utf8_validate(name, -1, nullptr));
        position = function_check_position(locations[i].function, locations[i].offset);
    }
    return count && g_strcmp0(function->name, "f") == 0 ? position : 0;
}

static void reset_functions(struct v8_instance *instance, enum v8_support support)
{
    function_table_free(instance->functions);
    instance->functions = function_table_new(&instance->heap);
    instance->heap.layout.support = support;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t sizes[] = {0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0, 5, 0};
    struct v8_instance instance = {{getpid(), layout, g_bytes_new(sizes, sizeof sizes)}};
    struct code_map code;
    g_assert(mmap(arena, sizeof *arena, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == arena);
    code_map_init(&code, getpid());
    init_heap();
    for (struct edit edit; size >= sizeof edit; data += sizeof edit, size -= sizeof edit)
        apply_edit(*(struct edit *)memcpy(&edit, data, sizeof edit));
    for (enum v8_support support = V8_DERIVED; support <= V8_VERIFIED; support++) {
        reset_functions(&instance, support);
        symbolize_frame(&instance, &code, get_instruction_start() + 1);
        symbolize_frame(&instance, &code, 1);
    }

    /* The unedited heap must symbolize correctly, or the edits would test nothing. */
    reset_functions(&instance, V8_VERIFIED);
    init_heap();
    g_assert_cmpint(symbolize_frame(&instance, &code, get_instruction_start()), ==, 3);
    code_map_clear(&code);
    v8_instance_clear(&instance);
    munmap(arena, sizeof *arena);
    return 0;
}
