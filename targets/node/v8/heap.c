#include "heap.h"

#include <sys/uio.h>

enum {
    MAX_ARRAY_BYTES = 4 << 20,
    STACK_QUOTA_BYTES = 128 << 20,
    WEAK_BIT = 2,
};

bool heap_reserve_quota(struct v8_heap *heap, size_t size)
{
    bool fits = size <= STACK_QUOTA_BYTES - heap->quota_used_bytes;
    heap->quota_used_bytes += fits ? size : 0;
    return fits;
}

bool read_process_memory(pid_t pid, uint64_t address, void *bytes, size_t size)
{
    struct iovec local = {bytes, size};
    struct iovec remote = {(void *)address, size};
    return process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static bool read_field(const struct v8_heap *heap, tagged_t object, int64_t offset, void *bytes,
                       size_t size)
{
    return tagged_is_object(object) &&
           read_process_memory(heap->pid, object - 1 + offset, bytes, size);
}

tagged_t heap_read_word(const struct v8_heap *heap, tagged_t object, int64_t offset)
{
    tagged_t word;
    return read_field(heap, object, offset, &word, sizeof word) ? word : 0;
}

uint32_t heap_read_u32(const struct v8_heap *heap, tagged_t object, int64_t offset)
{
    uint32_t value;
    return read_field(heap, object, offset, &value, sizeof value) ? value : 0;
}

int heap_read_type(const struct v8_heap *heap, tagged_t object)
{
    uint16_t type;
    tagged_t map = heap_read_word(heap, object, 0);
    return read_field(heap, map, heap->layout.map_type, &type, sizeof type) ? type : -1;
}

tagged_t heap_check_type(const struct v8_heap *heap, tagged_t object, int type)
{
    return type && heap_read_type(heap, object) == type ? object : 0;
}

tagged_t heap_read_object(const struct v8_heap *heap, tagged_t object, int64_t offset, int type)
{
    return heap_check_type(heap, heap_read_word(heap, object, offset), type);
}

tagged_t heap_read_element(const struct v8_heap *heap, tagged_t array, int64_t index)
{
    if (index < 0 || index >= tagged_to_integer(heap_read_word(heap, array, V8_ARRAY_LENGTH)))
        return 0;
    return heap_read_word(heap, array, V8_ARRAY_DATA + index * V8_WORD) & ~(tagged_t)WEAK_BIT;
}

GBytes *heap_read_bytes_at(struct v8_heap *heap, tagged_t array, int offset)
{
    int32_t size = tagged_to_integer(heap_read_word(heap, array, V8_ARRAY_LENGTH));
    if (size <= 0 || size > MAX_ARRAY_BYTES || !heap_reserve_quota(heap, size))
        return nullptr;
    g_autofree void *bytes = g_malloc(size);
    if (!read_field(heap, array, offset, bytes, size))
        return nullptr;
    heap->cached_bytes += size;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GBytes *heap_read_bytes(struct v8_heap *heap, tagged_t array)
{
    bool is_bytes = heap_check_type(heap, array, heap->layout.type_trusted_bytes) ||
                    heap_check_type(heap, array, heap->layout.type_bytes);
    return is_bytes ? heap_read_bytes_at(heap, array, V8_ARRAY_DATA) : nullptr;
}
