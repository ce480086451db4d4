/* The machine code that V8's baseline and optimising compilers generate for a function. */
#pragma once

#include "common/trace/frame.h"
#include "function.h"

struct jit_code;

/* The position of an executing function in its script. */
struct source_position {
    const struct v8_function *function;
    int32_t offset; /* -1 if only the function is known */
};

/* Returns the code of `function` that contains `address`, or NULL. Valid until the next call. */
struct jit_code *jit_code_find(struct v8_heap *heap, struct function_table *functions,
                               struct v8_function *function, uint64_t address);

/* Whether the code at `address` is cached, and so is available after the process has exited. */
bool jit_code_is_cached(const struct v8_function *function, uint64_t address);

/* Fills 1 to MAX_INLINED_FRAMES `positions`, innermost first, and returns their number. */
size_t jit_code_find_positions(const struct v8_heap *heap, const struct jit_code *code,
                               uint64_t address, struct source_position *positions);
bool jit_code_is_baseline(const struct jit_code *code);
