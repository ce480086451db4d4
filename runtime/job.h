/* Jobs for libuv's thread pool. */
#pragma once

#include "internal.h"

/* The first member of a block from malloc(), which the loop frees after the job's callback. */
struct job {
    uv_work_t uv;
    struct task *task;
    native_function traced_function;
    uint64_t start_ns; /* each timestamp is 0 if the probes were disabled at that time */
    uint64_t end_ns;
    void (*work)(struct job *job);
    void (*invoke_callback)(struct job *job, ls_loop *loop);
    void *output; /* from malloc(), and freed with the job */
};

/* Takes ownership of `job`, even on failure. A trace shows the work as `traced_function`. */
int ls__job_submit(ls_loop *loop, struct job *job, native_function traced_function,
                   struct request done);
