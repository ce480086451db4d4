/*
 * Reads V8 objects from a live process. The process may modify them at any time, and is untrusted:
 * a read that fails, or finds an unexpected type, returns 0 or NULL.
 */
#pragma once

#include "layout.h"

struct v8_heap {
    pid_t pid;
    struct v8_layout layout;
    GBytes *bytecode_sizes;  /* NULL until it is needed; empty if the binary has no such symbol */
    size_t cached_bytes;     /* an estimate of the memory that the caches use, without scripts */
    size_t script_bytes;     /* of the cached scripts' texts */
    size_t quota_used_bytes; /* read or allocated for the current stack */
};

static inline bool heap_needs_validation(const struct v8_heap *heap)
{
    return heap->layout.support != V8_VERIFIED;
}

/* A tagged word: a pointer to an object, or a small integer. */
typedef uint64_t tagged_t;

static inline bool tagged_is_object(tagged_t word)
{
    return (word & 7) == 1;
}

static inline bool tagged_is_integer(tagged_t word)
{
    return (uint32_t)word == 0;
}

static inline int32_t tagged_to_integer(tagged_t word)
{
    return tagged_is_integer(word) ? (int32_t)(word >> 32) : 0;
}

/* Deducts `size` bytes from the current stack's quota. Returns false if they exceed it. */
bool heap_reserve_quota(struct v8_heap *heap, size_t size);

bool read_process_memory(pid_t pid, uint64_t address, void *bytes, size_t size);

tagged_t heap_read_word(const struct v8_heap *heap, tagged_t object, int64_t offset);
uint32_t heap_read_u32(const struct v8_heap *heap, tagged_t object, int64_t offset);

/* Returns the instance type of `object`, or -1. */
int heap_read_type(const struct v8_heap *heap, tagged_t object);

/* Returns `object` if its instance type is `type`, or 0. */
tagged_t heap_check_type(const struct v8_heap *heap, tagged_t object, int type);

/* Returns the object that the field at `offset` points to if its instance type is `type`, or 0. */
tagged_t heap_read_object(const struct v8_heap *heap, tagged_t object, int64_t offset, int type);

/* Returns `array[index]`, with a weak reference converted to a strong one. */
tagged_t heap_read_element(const struct v8_heap *heap, tagged_t array, int64_t index);

/* Returns the data of a byte array, which starts at `offset`, or by default at V8_ARRAY_DATA. */
GBytes *heap_read_bytes_at(struct v8_heap *heap, tagged_t array, int offset);
GBytes *heap_read_bytes(struct v8_heap *heap, tagged_t array);
