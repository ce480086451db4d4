#include "stack_cursor.h"

enum {
    HEAP_OBJECT_TAG = 1,
    HOOK_ARGUMENT_COUNT = 3, /* the receiver, the promise and its parent */
    MAX_HELPER_FRAMES = 2,   /* between a hook and the addon */

    /* A frame without a function holds its type, shifted left by 1. */
    ENTRY_FRAME_MARKER = 1 << 1,
    CONSTRUCT_ENTRY_FRAME_MARKER = 2 << 1,
};

/* Frames that a library built without frame pointers leaves are garbage, so each one is checked. */
static bool move_outwards(struct stack_cursor *cursor)
{
    uintptr_t caller = cursor->frame[FRAME_CALLER];
    bool is_on_stack = caller > (uintptr_t)cursor->frame && caller % sizeof caller == 0 &&
                       caller < cursor->stack_top - FRAME_SECOND_ARGUMENT * sizeof caller;
    cursor->pc = cursor->frame[FRAME_RETURN_ADDRESS];
    cursor->frame =
        is_on_stack ? cursor->frame + (caller - (uintptr_t)cursor->frame) / sizeof caller : nullptr;
    return is_on_stack;
}

static bool has_function(struct stack_cursor cursor)
{
    return cursor.frame[FRAME_CONTEXT_OR_TYPE] & HEAP_OBJECT_TAG;
}

static bool is_entry_frame(struct stack_cursor cursor)
{
    uintptr_t marker = cursor.frame[FRAME_CONTEXT_OR_TYPE];
    return marker == ENTRY_FRAME_MARKER || marker == CONSTRUCT_ENTRY_FRAME_MARKER;
}

static bool is_hook_frame(struct stack_cursor cursor, const napi_value arguments[2])
{
    return has_function(cursor) && cursor.frame[FRAME_ARGUMENT_COUNT] == HOOK_ARGUMENT_COUNT &&
           stack_cursor_holds(cursor, FRAME_FIRST_ARGUMENT, arguments[0]) &&
           stack_cursor_holds(cursor, FRAME_SECOND_ARGUMENT, arguments[1]);
}

static bool find_innermost_hook(struct stack_cursor *cursor, const napi_value arguments[2])
{
    /* The JavaScript caller pushed the arguments, so every native frame lies below them. */
    while ((uintptr_t)cursor->frame < (uintptr_t)arguments[0])
        if (!move_outwards(cursor))
            return false;
    for (int i = 0; !is_hook_frame(*cursor, arguments); i++)
        if (i == MAX_HELPER_FRAMES || !move_outwards(cursor))
            return false;
    return true;
}

bool stack_cursor_find_hook(struct stack_cursor *cursor, const napi_value arguments[2])
{
    if (!find_innermost_hook(cursor, arguments)) {
        cursor->frame = nullptr;
        return false;
    }
    /* If the program has hooks too, a function of Node's calls each with the same arguments. */
    for (struct stack_cursor next = *cursor;
         move_outwards(&next) && is_hook_frame(next, arguments);)
        *cursor = next;
    return true;
}

bool stack_cursor_find_caller(struct stack_cursor *cursor)
{
    while (cursor->frame && move_outwards(cursor) && !is_entry_frame(*cursor))
        if (has_function(*cursor))
            return true;
    cursor->frame = nullptr;
    return false;
}

bool stack_cursor_has_native_caller(struct stack_cursor cursor)
{
    while (move_outwards(&cursor) && !has_function(cursor))
        if (is_entry_frame(cursor))
            return true;
    return false;
}
