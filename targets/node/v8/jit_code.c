/*
 * A closure's code pointer would miss on-stack replacement. So the code object is found from the
 * instruction address instead, by scanning backwards for the header that precedes the instructions.
 */
#include "jit_code.h"

#include "positions.h"

#include <string.h>

enum {
    CODE_ALIGNMENT_BYTES = 32,
    HEAP_PAGE_BYTES = 256 << 10, /* only a large code object spans pages */
    READ_BYTES = 4096,
    KIND_MASK = 0xf,
    MAX_CACHED_CODE_OBJECTS = 8, /* for one function */
    MAX_INLININGS = 1024,
    REVALIDATION_INTERVAL_US = 20000, /* after which the address may have been reused */
};

/* Distinguishes a code object from a later one at the same address. */
struct code_header {
    uint64_t start;
    uint64_t size;
    tagged_t object;
    tagged_t data; /* the bytecode of baseline code; otherwise the deoptimisation data */
};

/* V8's InliningPosition. */
struct inlining {
    uint64_t call_position;
    int32_t literal_index; /* the callee's index; -1 if the function calls itself */
    int32_t padding;
};

struct jit_code {
    struct code_header header;
    const struct v8_function *function;
    int64_t checked_us;
    GBytes *table;
    GBytes *bytecode;   /* only for baseline code */
    GBytes *inlinings;  /* may be NULL */
    GPtrArray *callees; /* the function of each inlining, or NULL */
};

static void jit_code_free(struct jit_code *code)
{
    if (!code)
        return;
    g_bytes_unref(code->table);
    g_bytes_unref(code->bytecode);
    g_bytes_unref(code->inlinings);
    g_ptr_array_unref(code->callees);
    g_free(code);
}

static bool read_header(const struct v8_heap *heap, uint64_t start, struct code_header *header)
{
    const struct v8_layout *layout = &heap->layout;
    tagged_t stream = start - layout->stream_instructions + 1;
    tagged_t code = heap_read_object(heap, stream, layout->stream_code, layout->type_code);
    *header = (struct code_header){start, heap_read_u32(heap, code, layout->code_size), code,
                                   heap_read_word(heap, code, layout->code_data)};
    return code && heap_read_word(heap, code, layout->code_start) == start;
}

static bool may_be_header(const tagged_t *words, const struct v8_layout *layout)
{
    tagged_t code = words[layout->stream_code / V8_WORD];
    return tagged_is_object(words[0]) && tagged_is_object(code) && (words[0] | code) >> 47 == 0;
}

static bool find_header(const struct v8_heap *heap, uint64_t address, struct code_header *header)
{
    const struct v8_layout *layout = &heap->layout;
    tagged_t words[READ_BYTES / V8_WORD];
    uint64_t loaded_page = 1; /* no page's address */
    for (uint64_t candidate =
             (address & -(uint64_t)CODE_ALIGNMENT_BYTES) - layout->stream_instructions;
         candidate / HEAP_PAGE_BYTES == address / HEAP_PAGE_BYTES;
         candidate -= CODE_ALIGNMENT_BYTES) {
        uint64_t page = candidate - candidate % READ_BYTES;
        if (page != loaded_page && !read_process_memory(heap->pid, page, words, sizeof words))
            return false;
        loaded_page = page;
        if (may_be_header(&words[candidate % READ_BYTES / V8_WORD], layout) &&
            read_header(heap, candidate + layout->stream_instructions, header))
            return address - header->start < header->size;
    }
    return false;
}

static bool read_baseline_code(struct v8_heap *heap, struct v8_function *function,
                               struct jit_code *code)
{
    function_refresh(function, heap);
    if (heap_read_word(heap, function->shared, heap->layout.shared_data) != code->header.object)
        return false;
    code->bytecode = heap_read_bytes_at(heap, function->bytecode, heap->layout.bytecode_data);
    return code->bytecode != nullptr;
}

/* Reads all inlined callees eagerly, because the process may exit before one is sampled. */
static void read_callees(struct v8_heap *heap, struct function_table *functions,
                         struct jit_code *code)
{
    const struct v8_layout *layout = &heap->layout;
    tagged_t data = code->header.data;
    tagged_t literals = heap_read_element(heap, data, layout->deopt_literals_index);
    code->inlinings =
        heap_read_bytes(heap, heap_read_element(heap, data, layout->deopt_inlinings_index));
    size_t size = 0;
    const struct inlining *inlinings =
        code->inlinings ? g_bytes_get_data(code->inlinings, &size) : nullptr;
    for (size_t i = 0; i < MIN(size / sizeof *inlinings, MAX_INLININGS); i++)
        g_ptr_array_add(
            code->callees,
            inlinings[i].literal_index == -1
                ? (void *)code->function
                : function_table_get_current(
                      functions, heap_read_element(heap, literals, inlinings[i].literal_index)));
}

static bool read_optimised_code(struct v8_heap *heap, struct function_table *functions,
                                struct jit_code *code)
{
    const struct v8_layout *layout = &heap->layout;
    tagged_t shared = heap_read_element(heap, code->header.data, layout->deopt_shared_index);
    if (heap_check_type(heap, shared, layout->type_shared_wrapper))
        shared = heap_read_word(heap, shared, layout->wrapper_shared);
    if (shared != code->function->shared)
        return false;
    read_callees(heap, functions, code);
    return true;
}

static struct baseline_tables get_baseline_tables(const struct v8_heap *heap,
                                                  const struct jit_code *code)
{
    return (struct baseline_tables){code->table, code->bytecode, heap->bytecode_sizes};
}

/* Whether `packed` is in the source of the function that it is attributed to. */
static bool is_valid_position(const struct jit_code *code, uint64_t packed)
{
    struct position position = position_unpack(packed);
    if (position.inlining >= (int32_t)code->callees->len)
        return false;
    const struct v8_function *function =
        position.inlining < 0 ? code->function : code->callees->pdata[position.inlining];
    return position.offset <= 0 || !function || !function->script ||
           source_range_contains(function->range, position.offset);
}

static bool has_valid_optimised_tables(const struct jit_code *code)
{
    struct position_iterator entry =
        position_iterator_create(code->table, code->function->position_flag_bits);
    const struct inlining *inlinings = (const void *)byte_cursor_create(code->inlinings).bytes;
    for (guint i = 0; i < code->callees->len; i++)
        if (!is_valid_position(code, inlinings[i].call_position))
            return false;
    while (position_iterator_next(&entry))
        if (!is_valid_position(code, entry.packed_position))
            return false;
    return entry.flag_bits && entry.cursor.offset == entry.cursor.size &&
           entry.code_offset <= (int64_t)code->header.size;
}

static void read_position_table(struct v8_heap *heap, struct jit_code *code)
{
    code->table =
        heap_read_bytes(heap, heap_read_word(heap, code->header.object, heap->layout.code_table));
    if (heap_needs_validation(heap) &&
        !(jit_code_is_baseline(code)
              ? baseline_tables_are_valid(get_baseline_tables(heap, code), code->header.size)
              : has_valid_optimised_tables(code)))
        g_clear_pointer(&code->table, g_bytes_unref);
}

static struct jit_code *read_jit_code(struct v8_heap *heap, struct function_table *functions,
                                      struct v8_function *function, uint64_t address)
{
    const struct v8_layout *layout = &heap->layout;
    struct code_header header;
    if (!find_header(heap, address, &header))
        return nullptr;
    struct jit_code *code = g_new(struct jit_code, 1);
    *code =
        (struct jit_code){header, function, g_get_monotonic_time(), .callees = g_ptr_array_new()};
    int kind = (int)(heap_read_u32(heap, header.object, layout->code_flags) & KIND_MASK);
    bool belongs_to_function =
        kind == layout->kind_baseline
            ? read_baseline_code(heap, function, code)
            : kind > layout->kind_baseline && read_optimised_code(heap, functions, code);
    if (belongs_to_function)
        read_position_table(heap, code);
    else
        g_clear_pointer(&code, jit_code_free);
    return code;
}

/* If no header is readable, as after the process has exited, the cached `code` stays valid. */
static bool was_replaced(const struct v8_heap *heap, struct jit_code *code, uint64_t address)
{
    struct code_header header;
    int64_t now_us = g_get_monotonic_time();
    if (now_us - code->checked_us < REVALIDATION_INTERVAL_US)
        return false;
    code->checked_us = now_us;
    return find_header(heap, address, &header) &&
           memcmp(&header, &code->header, sizeof header) != 0;
}

static bool contains_address(const struct jit_code *code, uint64_t address)
{
    return address - code->header.start < code->header.size;
}

bool jit_code_is_cached(const struct v8_function *function, uint64_t address)
{
    for (guint i = 0; function->jit_codes && i < function->jit_codes->len; i++)
        if (contains_address(function->jit_codes->pdata[i], address))
            return true;
    return false;
}

struct jit_code *jit_code_find(struct v8_heap *heap, struct function_table *functions,
                               struct v8_function *function, uint64_t address)
{
    if (!function->jit_codes)
        function->jit_codes = g_ptr_array_new_with_free_func((GDestroyNotify)jit_code_free);
    for (guint i = function->jit_codes->len; i-- > 0;) {
        struct jit_code *cached = function->jit_codes->pdata[i];
        if (!contains_address(cached, address))
            continue;
        if (!was_replaced(heap, cached, address))
            return cached;
        g_ptr_array_remove_index(function->jit_codes, i);
    }
    struct jit_code *code = read_jit_code(heap, functions, function, address);
    if (code && function->jit_codes->len == MAX_CACHED_CODE_OBJECTS)
        g_ptr_array_remove_index(function->jit_codes, 0);
    if (code)
        g_ptr_array_add(function->jit_codes, code);
    return code;
}

bool jit_code_is_baseline(const struct jit_code *code)
{
    return code->bytecode != nullptr;
}

static size_t find_optimised_positions(const struct jit_code *code, uint64_t offset,
                                       struct source_position *positions)
{
    struct position position =
        position_find(code->table, code->function->position_flag_bits, (int64_t)offset);
    size_t count = 0;
    for (int depth = 1; depth < MAX_INLINED_FRAMES; depth++) {
        if ((guint)position.inlining >= code->callees->len)
            break;
        const struct v8_function *callee = code->callees->pdata[position.inlining];
        const struct inlining *inlinings = g_bytes_get_data(code->inlinings, nullptr);
        if (callee && callee->script)
            positions[count++] = (struct source_position){callee, position.offset};
        position = position_unpack(inlinings[position.inlining].call_position);
    }
    positions[count] =
        (struct source_position){code->function, position.inlining < 0 ? position.offset : -1};
    return count + 1;
}

size_t jit_code_find_positions(const struct v8_heap *heap, const struct jit_code *code,
                               uint64_t address, struct source_position *positions)
{
    const struct v8_function *function = code->function;
    uint64_t offset = address - code->header.start;
    if (!jit_code_is_baseline(code))
        return find_optimised_positions(code, offset, positions);
    int64_t bytecode_offset = baseline_find_bytecode(get_baseline_tables(heap, code), offset);
    positions[0] =
        (struct source_position){function, function_find_position(function, bytecode_offset)};
    return 1;
}
