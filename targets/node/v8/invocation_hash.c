#include "invocation_hash.h"

#include <zlib.h>

static bool is_dispatcher_function(const struct v8_function *function)
{
    static const char *const scripts[] = {"node:internal/process/task_queues",
                                          "node:internal/timers", nullptr};
    return function->script->name && g_strv_contains(scripts, function->script->name);
}

/* A function may assign to its parameters, which are above its frame and return address. */
void dispatcher_range_add_frame(struct dispatcher_range *range, const struct stack_address *address,
                                const struct v8_function *function, bool is_native)
{
    if (function && !is_dispatcher_function(function))
        *range = (struct dispatcher_range){address->frame_pointer +
                                           (2UL + function->parameter_count) * V8_WORD};
    else if (function)
        *range = (struct dispatcher_range){range->start ?: address->stack_pointer};
    else if (is_native && range->start && !range->end)
        range->end = address->stack_pointer;
}

uint32_t dispatcher_range_compute_hash(const struct dispatcher_range *range,
                                       const struct stack_copy *copy)
{
    uint64_t word;
    if (range->end <= range->start || !stack_copy_read_word(copy, range->start, &word) ||
        !stack_copy_read_word(copy, range->end, &word))
        return 0;
    const uint8_t *bytes = &copy->bytes[range->start - copy->address];
    return 1 + crc32_z(0, bytes, range->end - range->start) % UINT16_MAX;
}
