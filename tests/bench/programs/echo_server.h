/*
 * Shared by both echo servers. Each prints its port, serves CONNECTIONS connections, and prints its
 * totals when the last has closed.
 */
#pragma once

#include "workload.h"

#include <uv.h>

struct echo_totals {
    uint64_t remaining_connections;
    uint64_t calls; /* of the read callback */
    uint64_t bytes;
    uint64_t started_cpu_ns;
};

static inline void check_status(int status, const char *operation)
{
    if (status < 0)
        errx(1, "%s: %s", operation, uv_strerror(status));
}

static inline uint64_t echo_parse_connections(int argc, char **argv)
{
    if (argc != 2)
        errx(1, "usage: %s CONNECTIONS", argv[0]);
    return parse_count(argv[1], 100000);
}

static inline void echo_print_port(struct echo_totals *totals, int port)
{
    printf("%d\n", port);
    fflush(stdout);
    totals->started_cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static inline void echo_print_totals(const struct echo_totals *totals)
{
    printf("{\"calls\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"cpu_ns\": %" PRIu64 "}\n",
           totals->calls, totals->bytes,
           read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - totals->started_cpu_ns);
}
