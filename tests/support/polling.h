/* Waits for conditions by polling. A timeout fails the test. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* Evaluates `condition` until it is true. The other arguments format the timeout message. */
#define POLL_UNTIL(condition, ...)                                                                 \
    for (uint64_t poll_start_ns = clock_now_ns(); !(condition);)                                   \
    cr_assert(sleep_before_retry(poll_start_ns), __VA_ARGS__)

/* Sleeps for an interval that grows with the time since start_ns. Returns false on timeout. */
bool sleep_before_retry(uint64_t start_ns);

/* Waits until the formatted shell command exits with status 0. */
void wait_until(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Waits until the main thread of `pid` sleeps in a kernel function that matches `pattern`. */
void wait_for_wait_channel(pid_t pid, const char *pattern);

/* Waits until the main thread of `pid` has run a whole iteration between two sleeps. */
void wait_for_iteration(pid_t pid);

/* Waits until the main thread of `parent` has a child at `index`, and returns its pid. */
pid_t wait_for_child(pid_t parent, unsigned index);

/* Returns whether the batch of the libloopscope program `pid` contains an event. */
bool is_emitting_events(pid_t pid);
void wait_for_events(pid_t pid);
