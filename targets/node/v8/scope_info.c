/*
 * After its header, a function's ScopeInfo has: the names of the context's locals, a Smi for each
 * local, the function's name and a Smi, and the inferred name. The source range is in the header
 * from V8 13, and follows the inferred name before that.
 */
#include "scope_info.h"

#include "v8_string.h"

enum {
    MAX_NAME_LENGTH = 200,
    MAX_INLINE_LOCALS = 74, /* the names of more locals are in one hash table */
    FLAG_HAS_NAME = 3 << 12,
    FLAG_HAS_INFERRED_NAME = 1 << 14,
};

/* The indexes of the slots whose position varies. An absent slot has the index of the next. */
struct slot_indexes {
    int64_t local_infos;
    int64_t name;
    int64_t inferred_name;
    int64_t end;
};

static tagged_t read_slot(const struct v8_heap *heap, tagged_t scope, int64_t index)
{
    return heap_read_word(heap, scope, (1 + index) * V8_WORD);
}

static struct slot_indexes compute_slot_indexes(const struct v8_heap *heap, tagged_t scope)
{
    tagged_t word = heap_read_word(heap, scope, V8_SCOPE_FLAGS);
    uint32_t flags = (uint32_t)word ?: (uint32_t)tagged_to_integer(word); /* a Smi before V8 13 */
    int64_t local_count =
        (uint32_t)tagged_to_integer(read_slot(heap, scope, heap->layout.scope_local_count_index));
    struct slot_indexes slots = {heap->layout.scope_locals_index +
                                 (local_count <= MAX_INLINE_LOCALS ? local_count : 1)};
    slots.name = slots.local_infos + local_count;
    slots.inferred_name = slots.name + (flags & FLAG_HAS_NAME ? 2 : 0);
    slots.end = slots.inferred_name + (flags & FLAG_HAS_INFERRED_NAME ? 1 : 0);
    return slots;
}

char *scope_info_read_name(const struct v8_heap *heap, tagged_t scope)
{
    struct slot_indexes slots = compute_slot_indexes(heap, scope);
    char *name = nullptr;
    if (slots.name < slots.inferred_name)
        name = v8_string_read(heap, read_slot(heap, scope, slots.name), MAX_NAME_LENGTH);
    if (!name && slots.inferred_name < slots.end)
        name = v8_string_read(heap, read_slot(heap, scope, slots.inferred_name), MAX_NAME_LENGTH);
    return name;
}

struct source_range scope_info_read_range(const struct v8_heap *heap, tagged_t scope)
{
    int64_t index = heap->layout.scope_local_count_index + 1;
    if (index == heap->layout.scope_locals_index)
        index = compute_slot_indexes(heap, scope).end;
    return (struct source_range){tagged_to_integer(read_slot(heap, scope, index)),
                                 tagged_to_integer(read_slot(heap, scope, index + 1))};
}

static bool has_consistent_locals(const struct v8_heap *heap, tagged_t scope,
                                  struct slot_indexes slots)
{
    return slots.local_infos == slots.name ||
           (tagged_is_object(read_slot(heap, scope, slots.local_infos - 1)) &&
            tagged_is_integer(read_slot(heap, scope, slots.local_infos)) &&
            tagged_is_integer(read_slot(heap, scope, slots.name - 1)));
}

bool scope_info_is_consistent(const struct v8_heap *heap, tagged_t scope)
{
    struct slot_indexes slots = compute_slot_indexes(heap, scope);
    tagged_t name = read_slot(heap, scope, slots.name);
    tagged_t inferred_name = read_slot(heap, scope, slots.inferred_name);
    return has_consistent_locals(heap, scope, slots) && slots.name < slots.inferred_name &&
           (name == 0 || v8_is_string(heap, name)) &&
           tagged_is_integer(read_slot(heap, scope, slots.name + 1)) &&
           (slots.inferred_name < slots.end ? v8_is_optional_string(heap, inferred_name)
                                            : !v8_is_string(heap, inferred_name));
}
