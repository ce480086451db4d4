/*
 * Checks what a derived layout has read against redundant data in the heap. A value that fails is
 * dropped, so a change in V8 costs names or lines and does not make them wrong.
 */
#pragma once

#include "function.h"

/* Whether `script`, a Script, has a source string, and a name that is a string or undefined. */
bool validate_script(const struct v8_heap *heap, tagged_t script);

/* Whether `function->name` is in a consistent ScopeInfo, and in `source` before the function. */
bool validate_function_name(const struct v8_heap *heap, const struct v8_function *function,
                            tagged_t scope, tagged_t source);

/*
 * Returns the number of flag bits with which `table` is a valid source position table of
 * `function`, or 0 if there is none. `sizes` is as for bytecode_skip_instruction(), and may be
 * empty.
 */
int validate_position_table(const struct v8_function *function, GBytes *table, GBytes *bytecode,
                            GBytes *sizes);
