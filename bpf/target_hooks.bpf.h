/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The hooks through which the programs reach a target's own code. bpf/dispatch/ defines them. */
#pragma once

#include "bpf/tasks.bpf.h"

enum stack_use {
    STACK_OF_SAMPLE,
    STACK_OF_SLEEP,
    STACK_OF_JOB,
};

/*
 * Adds to `stack`, a copy of the current thread's, the interpreter state that may change before the
 * tracer reads it. Returns whether it has new frames, to be symbolized while the process is alive.
 */
static __always_inline bool capture_language_frames(const struct loop_thread *thread,
                                                    struct stack_copy *stack, enum stack_use use);

/* Sets the fields of `event` that come from the probed function's arguments. */
static __always_inline void read_uprobe_arguments(struct uprobe_event *event,
                                                  struct pt_regs *registers);
