/* Time. A trace holds nanoseconds of the tracer's own monotonic clock. */
#pragma once

#include <stdint.h>

constexpr uint64_t US = 1000;
constexpr uint64_t MS = 1000 * US;
constexpr uint64_t SECOND = 1000 * MS;

uint64_t clock_now_ns(void);

/* Takes the first sample for clock_get_cycle_scale(). */
void clock_calibrate(void);

/* Nanoseconds per cycle, with 32 bits of fraction. */
uint64_t clock_get_cycle_scale(void);
