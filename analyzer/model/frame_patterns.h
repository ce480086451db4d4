/* Classifies frames and stacks by the patterns of all loop profiles. */
#pragma once

#include "loop_profile.h"

/* User code has no role. A pattern with a `caller` matches only in stack_has_role(). */
bool frame_has_role(const struct frame *frame, enum frame_role role);
bool stack_has_role(const struct trace *trace, uint32_t stack, enum frame_role role);

/* Returns PHASE_COUNT if no frame of `stack` runs a phase. */
enum phase stack_get_phase(const struct trace *trace, uint32_t stack);

/* Whether `stack` reaches the process's entry point without passing through a running loop. */
bool stack_is_outside_loop(const struct trace *trace, uint32_t stack);

/* Whether `stack`, which waits on a lock, waits for runtime threads that need only a CPU. */
bool stack_awaits_background_threads(const struct trace *trace, uint32_t stack);
