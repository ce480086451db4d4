/* The stalled time of a window, by stack. */
#pragma once

#include "analyzer/pipeline/analysis.h"

enum flame_state {
    FLAME_ON_CPU,
    FLAME_ASLEEP,
    FLAME_RUNNABLE,
    FLAME_STATE_COUNT,
};
#define FLAME_STATE_NAMES "on CPU", "asleep", "waiting for a CPU"

struct stack_time {
    enum flame_state state;
    uint32_t stack;
    const struct frame *fallback_frame; /* the cause frame if `stack` is 0; may be NULL */
    const char *syscall;                /* that it slept in; may be NULL */
    uint64_t duration_ns;
};

/* Returns an array of struct stack_time by descending duration, or NULL on an error. */
GArray *flame_graph_build(const struct analysis *analysis, struct time_range window,
                          GError **error);

/* An array of const struct frame, innermost first. */
GPtrArray *stack_time_get_frames(const struct trace *trace, const struct stack_time *stack_time);
