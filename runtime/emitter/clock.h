/* The clock of all timestamps in a batch. */
#pragma once

#include <stdint.h>

/* Returns CLOCK_MONOTONIC. It is not inline, so that its callers need no stack frame. */
uint64_t ls__get_time_ns(void);
