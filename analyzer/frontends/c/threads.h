/*
 * Clang and the analyses recurse once for each level of a syntax tree, so they run on threads with
 * large stacks. A stack is only address space until it is used, but `ulimit -v` and `ulimit -d`
 * count all of it, so the size and the number of the stacks follow those limits.
 */
#pragma once

/* Call before any thread is created. Also makes libclang parse on the thread that calls it. */
void threads_configure(void);

/* How many parser threads may exist beside the command's thread. At least 1. */
unsigned threads_get_parser_limit(void);

/* Whether the calling thread has used half of its stack, the rest being reserved for libclang. */
bool threads_is_stack_low(void);
