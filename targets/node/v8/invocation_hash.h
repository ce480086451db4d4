/*
 * Samples show which function runs, but do not distinguish one long call from many short ones. The
 * dispatcher's frames, in Node and V8, do: they hold the current tick, timer or promise, and are
 * constant during one invocation. The invocation hash is a short hash of those frames.
 */
#pragma once

#include "function.h"
#include "tracer/symbolize/unwind.h"

/* The stack addresses of the dispatcher's frames. Initialize it to zero. */
struct dispatcher_range {
    uint64_t start;
    uint64_t end; /* 0 until the enclosing C++ frame is reached */
};

/* Call for each frame, innermost first. `function` is NULL unless the frame is JavaScript. */
void dispatcher_range_add_frame(struct dispatcher_range *range, const struct stack_address *address,
                                const struct v8_function *function, bool is_native);

/* Returns 0 if `copy` does not contain the dispatcher's frames. */
uint32_t dispatcher_range_compute_hash(const struct dispatcher_range *range,
                                       const struct stack_copy *copy);
