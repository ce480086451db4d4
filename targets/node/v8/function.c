#include "function.h"

#include "closures_abi.h"
#include "positions.h"
#include "validation.h"

enum {
    MAX_BYTECODE_HEADER_BYTES = 128,
    FUNCTION_OVERHEAD_BYTES = 1024,
    FUNCTION_COST_BYTES = 16 << 10, /* its many small reads take as long as one of this size */
};

/* Of a SharedFunctionInfo's flags. A CommonJS module is compiled as a wrapped function. */
enum {
    SYNTAX_MASK = 7 << 7,
    SYNTAX_WRAPPED = 4 << 7,
};

struct function_table {
    struct v8_heap *heap;
    GHashTable *functions; /* a set */
    GHashTable *scripts;   /* by address and id, as a string */
};

int32_t function_find_position(const struct v8_function *function, int64_t bytecode_offset)
{
    return position_find(function->positions, function->position_flag_bits, bytecode_offset).offset;
}

static guint hash_function(const void *key)
{
    return (guint)(((const struct v8_function *)key)->shared >> 3);
}

static gboolean are_functions_equal(const void *a, const void *b)
{
    const struct v8_function *first = a;
    const struct v8_function *second = b;
    return first->shared == second->shared && first->tag == second->tag;
}

static void function_free(struct v8_function *function)
{
    g_free(function->name);
    g_bytes_unref(function->positions);
    g_clear_pointer(&function->jit_codes, g_ptr_array_unref);
    g_free(function);
}

struct function_table *function_table_new(struct v8_heap *heap)
{
    struct function_table table = {
        heap,
        g_hash_table_new_full(hash_function, are_functions_equal, (GDestroyNotify)function_free,
                              nullptr),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)v8_script_free)};
    return g_memdup2(&table, sizeof table);
}

void function_table_free(struct function_table *table)
{
    if (!table)
        return;
    g_hash_table_unref(table->functions);
    g_hash_table_unref(table->scripts);
    g_free(table);
}

/* Returns 0 for a builtin, which has no Script. */
static tagged_t find_script_object(const struct v8_heap *heap, tagged_t shared)
{
    const struct v8_layout *layout = &heap->layout;
    tagged_t object = heap_read_word(heap, shared, layout->shared_script);
    if (heap_check_type(heap, object, layout->type_debug_info))
        object = heap_read_word(heap, object, layout->debug_info_script);
    return heap_check_type(heap, object, layout->type_script) &&
                   (!heap_needs_validation(heap) || validate_script(heap, object))
               ? object
               : 0;
}

static const struct v8_script *get_script(struct function_table *table, tagged_t object)
{
    struct v8_heap *heap = table->heap;
    /* The id is not unique: each worker thread has its own counter. */
    g_autofree char *key = g_strdup_printf("%jx %jx", (uintmax_t)object,
                                           (uintmax_t)heap_read_word(heap, object, V8_SCRIPT_ID));
    struct v8_script *script = g_hash_table_lookup(table->scripts, key);
    if (!script)
        g_hash_table_insert(table->scripts, g_steal_pointer(&key),
                            script = v8_script_read(heap, object));
    return script;
}

static bool is_top_level(const struct v8_heap *heap, tagged_t shared)
{
    return heap_read_u32(heap, shared, v8_layout_get_literal_id_offset(&heap->layout)) == 0 ||
           (heap_read_u32(heap, shared, heap->layout.shared_flags) & SYNTAX_MASK) == SYNTAX_WRAPPED;
}

/* Returns 0 unless `shared` points to a SharedFunctionInfo. */
static uint64_t read_function_tag(const struct v8_heap *heap, tagged_t shared)
{
    if (!heap_check_type(heap, shared, heap->layout.type_shared))
        return 0;
    return compute_function_tag(
        heap_read_word(heap, shared, heap->layout.shared_script),
        heap_read_u32(heap, shared, v8_layout_get_literal_id_offset(&heap->layout)));
}

/* No constant gives the table's offset, so each field of the bytecode's header is a candidate. */
static void find_valid_positions(struct v8_function *function, struct v8_heap *heap)
{
    int header_size = MIN(heap->layout.bytecode_data, MAX_BYTECODE_HEADER_BYTES);
    g_autoptr(GBytes) bytecode =
        heap_read_bytes_at(heap, function->bytecode, heap->layout.bytecode_data);
    for (int offset = V8_ARRAY_DATA; offset < header_size && !function->positions;
         offset += V8_WORD) {
        g_autoptr(GBytes) table =
            heap_read_bytes(heap, heap_read_word(heap, function->bytecode, offset));
        function->position_flag_bits =
            validate_position_table(function, table, bytecode, heap->bytecode_sizes);
        if (function->position_flag_bits)
            function->positions = g_steal_pointer(&table);
    }
    function->has_invalid_positions = bytecode && !function->positions;
}

void function_refresh(struct v8_function *function, struct v8_heap *heap)
{
    const struct v8_layout *layout = &heap->layout;
    if (read_function_tag(heap, function->shared) != function->tag)
        return;
    tagged_t data = heap_read_word(heap, function->shared, layout->shared_data);
    if (heap_check_type(heap, data, layout->type_code))
        data = heap_read_word(heap, data, layout->code_data);
    if (heap_check_type(heap, data, layout->type_interpreter_data))
        data = heap_read_word(heap, data, layout->interpreter_data_bytecode);
    if (!heap_check_type(heap, data, layout->type_bytecode))
        return;
    function->bytecode = data;
    if (!function->bytecode_size)
        function->bytecode_size = tagged_to_integer(heap_read_word(heap, data, V8_ARRAY_LENGTH));
    if (function->positions || function->has_invalid_positions)
        return;
    if (layout->support == V8_VERIFIED)
        function->positions =
            heap_read_bytes(heap, heap_read_word(heap, data, layout->bytecode_positions));
    else if (layout->support == V8_DERIVED)
        find_valid_positions(function, heap);
}

static void read_name_and_range(const struct v8_heap *heap, tagged_t scope, tagged_t script,
                                struct v8_function *function)
{
    function->is_top_level = is_top_level(heap, function->shared);
    function->range = scope_info_read_range(heap, scope);
    function->name =
        function->is_top_level ? g_strdup(TOP_LEVEL_FUNCTION) : scope_info_read_name(heap, scope);
    if (heap_needs_validation(heap) &&
        !validate_function_name(heap, function, scope,
                                heap_read_word(heap, script, heap->layout.script_source))) {
        g_free(function->name);
        function->name = g_strdup(UNNAMED_FUNCTION);
    } else if (function->is_top_level) { /* before V8 13, a module's range is in other slots */
        function->range = (struct source_range){0, INT32_MAX};
    }
}

static struct v8_function *read_function(struct function_table *table, tagged_t shared,
                                         uint64_t tag)
{
    struct v8_heap *heap = table->heap;
    struct v8_function *function = g_new(struct v8_function, 1);
    *function = (struct v8_function){shared, tag};
    heap->cached_bytes += FUNCTION_OVERHEAD_BYTES;
    tagged_t scope =
        heap_read_object(heap, shared, heap->layout.shared_scope, heap->layout.type_scope);
    tagged_t script = scope ? find_script_object(heap, shared) : 0;
    if (!script)
        return function;
    function->script = get_script(table, script);
    read_name_and_range(heap, scope, script, function);
    function->parameter_count =
        (uint16_t)heap_read_u32(heap, shared, heap->layout.shared_parameters);
    if (!heap_needs_validation(heap))
        function->position_flag_bits = heap->layout.position_flag_bits;
    function_refresh(function, heap);
    return function;
}

struct v8_function *function_table_get(struct function_table *table, tagged_t shared, uint64_t tag)
{
    struct v8_function *function =
        g_hash_table_lookup(table->functions, &(struct v8_function){shared, tag});
    if (function || !tag || read_function_tag(table->heap, shared) != tag ||
        !heap_reserve_quota(table->heap, FUNCTION_COST_BYTES))
        return function;
    function = read_function(table, shared, tag);
    /*
     * If the object moved or the process exited during the reads, the fields may be inconsistent.
     */
    if (read_function_tag(table->heap, shared) != tag) {
        function_free(function);
        return nullptr;
    }
    g_hash_table_add(table->functions, function);
    return function;
}

struct v8_function *function_table_get_current(struct function_table *table, tagged_t shared)
{
    return function_table_get(table, shared, read_function_tag(table->heap, shared));
}
