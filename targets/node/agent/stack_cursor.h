/*
 * Walks the calling thread's own V8 frames by their frame pointers. This takes nanoseconds, where
 * V8's stack trace takes microseconds, and it also shows built-in functions and their arguments.
 *
 * A napi_value is the address of a slot that the garbage collector updates, so the address of a
 * frame's slot is a valid napi_value for as long as the frame exists.
 */
#pragma once

#include "node_symbols.h"

/* In words from a frame pointer. Those below FRAME_CALLER exist only in V8's frames. */
enum frame_slot {
    FRAME_BYTECODE_OFFSET = -5, /* of an interpreted function */
    FRAME_BYTECODE = -4,        /* likewise */
    FRAME_ARGUMENT_COUNT = -3,  /* includes the receiver */
    FRAME_FUNCTION = -2,
    FRAME_CONTEXT_OR_TYPE = -1,
    FRAME_CALLER = 0,
    FRAME_RETURN_ADDRESS = 1,
    FRAME_RECEIVER = 2,
    FRAME_FIRST_ARGUMENT = 3,
    FRAME_SECOND_ARGUMENT = 4,
};

struct stack_cursor {
    uintptr_t *frame; /* NULL once the walk has ended */
    uintptr_t pc;     /* where the frame continues when its callee returns */
    uintptr_t stack_top;
};

/*
 * Moves to the frame of the JavaScript function that called a promise hook's addon function, then
 * to the outermost frame of that hook. `arguments` are the hook's two, as passed to the addon.
 * Returns false, and ends the walk, if the frames are not as expected.
 */
bool stack_cursor_find_hook(struct stack_cursor *cursor, const napi_value arguments[2]);

/* Moves to the next frame of a JavaScript or built-in function. The walk ends at native code. */
bool stack_cursor_find_caller(struct stack_cursor *cursor);

/* Whether C++ code, rather than generated code, called the function at `cursor`. */
bool stack_cursor_has_native_caller(struct stack_cursor cursor);

static inline napi_value stack_cursor_get_handle(struct stack_cursor cursor, enum frame_slot slot)
{
    return (napi_value)&cursor.frame[slot];
}

/* Compares only the bits, so `slot` need not hold a JavaScript value. */
static inline bool stack_cursor_holds(struct stack_cursor cursor, enum frame_slot slot,
                                      napi_value value)
{
    return cursor.frame[slot] == *(const uintptr_t *)value;
}

static inline bool stack_cursor_is_builtin(struct stack_cursor cursor)
{
    return v8_get_script_id(stack_cursor_get_handle(cursor, FRAME_FUNCTION)) == 0;
}
