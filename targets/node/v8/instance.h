/* The V8 state of one process. Maps a stack frame to the source positions that it is executing. */
#pragma once

#include "jit_code.h"
#include "tracer/symbolize/unwind.h"

struct v8_instance {
    struct v8_heap heap;
    struct module *module;
    struct function_table *functions;
};

/* `instance->functions` stays NULL if `layout` is V8_UNSUPPORTED. */
void v8_instance_init(struct v8_instance *instance, pid_t pid, struct module *module,
                      const struct v8_layout *layout);
void v8_instance_clear(struct v8_instance *instance);

/* An unwound frame of V8-generated code. */
struct v8_frame {
    const struct code_map *code;
    const struct stack_copy *copy;
    const struct stack_address *address;
    const struct stack_address *innermost; /* of V8's frames, in the same array */
};

/* Returns the slot at `offset` from the frame pointer, or 0 if it has not been pushed yet. */
tagged_t v8_frame_read_slot(const struct v8_frame *frame, int offset);

/* Returns NULL if `frame` is not a function's frame, or the function cannot be read. */
struct v8_function *v8_instance_find_function(struct v8_instance *instance,
                                              const struct v8_frame *frame);

/* Fills 1 to MAX_INLINED_FRAMES `positions`, innermost first, and returns their number. */
size_t v8_instance_find_positions(struct v8_instance *instance, const struct v8_frame *frame,
                                  struct v8_function *function, struct source_position *positions);

/* Call before each stack. Resets the read quota, and evicts all functions if the cache is full. */
void v8_instance_begin_stack(struct v8_instance *instance);
