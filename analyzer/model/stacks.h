/* Queries on a stack: its frames, with inlined calls expanded, and their categories. */
#pragma once

#include "common/trace/reader.h"
#include "function_identity.h"

/* An array of const struct frame, innermost first. It is empty for stack 0. */
GPtrArray *stack_get_frames(const struct trace *trace, uint32_t stack);

/*
 * Returns the index of the innermost frame of the loop that dispatched the call. Only the code that
 * started the loop is beyond it. Returns frames->len if the stack ends before the loop.
 */
guint stack_find_loop_index(const GPtrArray *frames);

/* Whether frames[index] is user code, and not a statically linked library. */
bool stack_frame_is_user_code(const GPtrArray *frames, guint index);

/* Returns the frames of user code, or if there are none, those of packages; innermost first. */
GPtrArray *stack_get_cause_candidates(const struct trace *trace, uint32_t stack);

/* Returns the innermost cause candidate, or NULL. */
const struct frame *stack_find_cause_frame(const struct trace *trace, uint32_t stack);

/* Returns the user function that the loop called, or NULL. A named function is preferred. */
const struct frame *stack_find_callback(const struct trace *trace, uint32_t stack);
