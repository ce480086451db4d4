/*
 * A dispatch is one call from libuv into Node: a finished job, a read, a closed handle. Its call
 * starts at once, under a synthetic name, because it may run a promise reaction that never returns.
 * The first of the program's functions that Node then calls gives the call its name, and each later
 * one starts a call of its own.
 */
#pragma once

#include "thread.h"

/* Defines the synthetic function `name`. */
#define SYNTHETIC_FUNCTION(name)                                                                   \
    {name "\0" SYNTHETIC_FILE_NAME, sizeof name + sizeof SYNTHETIC_FILE_NAME}

/* Starts the call in `slot`. A `wakeup_key` is described at EXTENSION_WAKEUP, and may be 0. */
void dispatch_start_slot(struct thread *thread, uint32_t slot, uint64_t wakeup_key);

/* The same for a call that the agent has not scheduled. */
void dispatch_start(struct thread *thread, const struct slot *content, uint64_t wakeup_key);
void dispatch_end(struct thread *thread);

/* Whether the JavaScript that is running was called from the loop, as far as the addon can tell. */
bool dispatch_is_top_level(const struct thread *thread, bool is_in_tick);

/*
 * Node calls `function` from the loop, or from one of its own ticks. Releases `slot`, which may be
 * NO_SLOT. Returns whether it is recorded, so that the caller must end the call.
 */
bool dispatch_enter_function(struct thread *thread, const struct interpreted_function *function,
                             uint32_t slot, bool is_in_tick);
