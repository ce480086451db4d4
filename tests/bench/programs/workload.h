/* Shared by the workloads. Each prints its result as one line of JSON, or exits with status 1. */
#pragma once

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t parse_count(const char *text, uint64_t max_count)
{
    char *end;
    uint64_t count = strtoull(text, &end, 10);
    if (*end || count < 1 || count > max_count)
        errx(1, "'%s' is not a number from 1 to %" PRIu64, text, max_count);
    return count;
}
