/* Reads the scheduler counters of the calling thread, without privileges. */
#pragma once

#include "common/abi/batch.h"

enum {
    MAX_BACKGROUND_THREADS = 6,
};

/* Zero-initialize it before the first read. */
struct sched_stats_reader {
    __u64 thread_count; /* of the process, at the last read */
    __u64 background_runnable_ns;

    /* An interpreter may sleep on locks of its background threads: the first in the process. */
    bool has_background_threads; /* set by the owner */
    bool is_in_explicit_sleep;   /* set by the owner during a sleep that the program requested */
    __u64 background_read_ns;
    __u64 last_runnable_ns[MAX_BACKGROUND_THREADS];
};

/* Fills in `stats`, and returns the time at which they were read. Preserves errno. */
__u64 ls__sched_stats_read(struct sched_stats_reader *reader, struct sched_stats *stats);
