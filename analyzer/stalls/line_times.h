/* Divides a stall's time among source lines, and selects the cause frame. */
#pragma once

#include "analyzer/model/findings.h"
#include "stack_profile.h"

/* An entry of a stack profile, converted to nanoseconds and attributed to a line. */
struct line_time {
    const struct frame *frame;           /* NULL if the stack has no cause candidate */
    const struct off_cpu_reason *reason; /* NULL on the CPU */
    uint32_t stack;
    uint64_t duration_ns;
};

/* Returns an array of struct line_time for the time on the CPU and asleep. */
GArray *line_times_compute(const struct trace *trace, const struct stack_profile *profile,
                           uint64_t cpu_ns);

/*
 * Sets `cause_frame`, `reason` and `stack` from the elements of kind `diagnosis->kind`, and
 * `function_times` from all elements.
 */
void line_times_find_cause(const struct trace *trace, const GArray *line_times,
                           struct diagnosis *diagnosis);
