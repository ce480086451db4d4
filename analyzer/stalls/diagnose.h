/* Determines the kind and the cause frame of a stall. */
#pragma once

#include "analyzer/model/findings.h"
#include "stack_profile.h"

/* An interval without a poll. */
struct busy_interval {
    uint64_t length_ns;
    const struct stack_profile *profile;
    const struct callback *callback; /* with the largest run time, or NULL */
    const struct frame *scheduler;   /* the line that scheduled `callback` */
    enum phase phase;
    uint64_t call_count;
    uint64_t longest_call_ns;
    uint64_t tick_count; /* includes microtasks */
    uint64_t ticks_ns;   /* run time of ticks and microtasks */
    uint64_t calls_ns;   /* run time of all calls */
    bool is_ongoing;
};

enum {
    MAX_CAUSES = 3, /* the code, the GC, and CPU contention */
};

/*
 * Fills in a diagnosis for each cause that alone reaches `threshold_ns`, or else for the largest
 * cause. Returns their count, which is 0 if `interval` reaches the threshold only because the
 * process was stopped.
 */
int diagnose_interval(const struct trace *trace, const struct trace_loop *loop,
                      const struct busy_interval *interval, uint64_t threshold_ns,
                      struct diagnosis diagnoses[MAX_CAUSES]);
