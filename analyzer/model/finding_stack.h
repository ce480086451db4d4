/* The stack of a finding, as arrays of const struct frame. */
#pragma once

#include "findings.h"

/* Returns the worst stall's stack, innermost first. The callback is inserted if it is missing. */
GPtrArray *finding_get_stack(const struct trace *trace, const struct finding *finding);

/* Why the callback's frame was missing from the stack, and so has no current line. */
enum stack_gap {
    STACK_GAP_NONE,
    STACK_GAP_TAIL_CALL,
    STACK_GAP_TRUNCATED, /* the stack exceeded the copy limit, or unwinding failed */
};

enum stack_gap finding_get_stack_gap(const struct trace *trace, const struct finding *finding,
                                     const struct frame *frame);

/* Returns the frames of user code from the cause frame out to the callback. */
GPtrArray *finding_get_user_stack(const struct trace *trace, const struct finding *finding);

/* Returns the library function that the cause frame called, or NULL if it has no name. */
const struct frame *finding_get_callee(const struct trace *trace, const struct finding *finding);

/* Returns the innermost package frame below the cause frame, or NULL. */
const struct frame *finding_get_package_frame(const struct trace *trace,
                                              const struct finding *finding);
