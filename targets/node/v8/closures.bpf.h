/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A JavaScript frame points to a closure, which V8's garbage collector may move before the tracer
 * reads it. So in the copy of a Node thread's stack, each closure is immediately replaced by its
 * SharedFunctionInfo, which rarely moves, and the adjacent context by compute_function_tag().
 *
 * Frame pointers cannot be followed through libc, so every sequence of words that resembles a frame
 * is resolved. That includes dead frames; the tracer's unwinder selects the live ones.
 */
#pragma once

#include "bpf/target_hooks.bpf.h"
#include "bpf/tasks.bpf.h"
#include "closures_abi.h"

enum {
    STACK_WORDS = STACK_PAGES * STACK_PAGE_BYTES / 8,
    BLOCK_WORDS = 64,
    MAX_FRAME_BYTES = 1 << 20,
    FRAME_TYPE_LIMIT = 128,
    SEEN_FRAMES_SIZE = 16384,
};

/* Hashes of the frames that the tracer has been woken for. A collision only wakes it again. */
__u32 seen_frames[SEEN_FRAMES_SIZE];

static __always_inline bool insert_seen_frame(__u64 frame, enum stack_use use)
{
    __u64 hash = (frame + use) * 0x9e3779b97f4a7c15ULL;
    __u32 *seen = &seen_frames[(hash >> 48) % SEEN_FRAMES_SIZE];
    bool is_new = *seen != (__u32)(hash >> 16);
    *seen = (__u32)(hash >> 16);
    return is_new;
}

static __always_inline __u64 read_object_field(__u64 object, __u32 offset, __u32 size)
{
    return read_user_value(object - 1 + offset, size);
}

/* `index` is the word index of a saved frame pointer. Returns whether the frame is new. */
GLOBAL int resolve_frame_closure(struct stack_copy *stack, const struct closure_layout *layout,
                                 __u64 index, enum stack_use use)
{
    if (!stack || !layout || index < 2 || !IS_BELOW(index, STACK_WORDS - 1))
        return 0;
    __u64 *frame = (__u64 *)stack->bytes + index;
    if (frame[-1] && frame[-1] < FRAME_TYPE_LIMIT) /* a stub, which may return into new code */
        return insert_seen_frame(frame[1], use);
    if ((frame[-1] & 7) != 1 || (frame[-2] & 7) != 1)
        return 0;
    __u64 shared = read_object_field(frame[-2], layout->function_shared, 8);
    if ((shared & 7) != 1 || read_object_field(read_object_field(shared, 0, 8), layout->map_type,
                                               2) != layout->type_shared)
        return 0;
    frame[-2] = shared;
    frame[-1] = compute_function_tag(read_object_field(shared, layout->shared_script, 8),
                                     read_object_field(shared, layout->shared_literal_id, 4));
    return insert_seen_frame(shared + frame[-1] + frame[1], use);
}

GLOBAL int resolve_block_closures(struct stack_copy *stack, const struct closure_layout *layout,
                                  __u64 block, enum stack_use use)
{
    if (!stack || block >= STACK_WORDS / BLOCK_WORDS)
        return 0;
    const __u64 *words = (__u64 *)stack->bytes + block * BLOCK_WORDS;
    __u64 address = stack->address + block * BLOCK_WORDS * 8;
    int has_new_frames = 0;
    for (__u64 i = 0; i < BLOCK_WORDS; i++)
        if (words[i] - address < MAX_FRAME_BYTES)
            has_new_frames |= resolve_frame_closure(stack, layout, block * BLOCK_WORDS + i, use);
    return has_new_frames;
}

GLOBAL int resolve_stack_closures(struct stack_copy *stack, const struct closure_layout *layout,
                                  enum stack_use use)
{
    int has_new_frames = 0;
    if (!stack)
        return 0;
    for (__u64 block = 0; block < STACK_WORDS / BLOCK_WORDS; block++) {
        if (block * BLOCK_WORDS * 8 >= stack->size)
            break;
        has_new_frames |= resolve_block_closures(stack, layout, block, use);
    }
    return has_new_frames;
}
