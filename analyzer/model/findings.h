/* Findings: stalls grouped by kind and cause frame, with the callbacks that they delayed. */
#pragma once

#include "callbacks.h"

enum finding_kind {
    FINDING_BLOCKING_CPU,
    FINDING_BLOCKING_SYSCALL,
    FINDING_LOCK_WAIT,
    FINDING_QUEUE_FLOOD,
    FINDING_PHASE_OVERLOAD,
    FINDING_POOL_SATURATION,
    FINDING_CPU_STARVED,
    FINDING_TIMEOUT_OVERTOOK_REPLY,
    FINDING_GC,
    FINDING_KIND_COUNT,
};

static inline bool finding_kind_is_multi_call(enum finding_kind kind)
{
    return kind == FINDING_QUEUE_FLOOD || kind == FINDING_PHASE_OVERLOAD;
}

/* Whether one callback or a call sequence kept the loop from polling. */
static inline bool finding_kind_is_block(enum finding_kind kind)
{
    return kind == FINDING_BLOCKING_CPU || kind == FINDING_BLOCKING_SYSCALL ||
           kind == FINDING_LOCK_WAIT || finding_kind_is_multi_call(kind);
}

enum {
    MAX_FUNCTION_TIMES = 4,
};

/* A stall's time by scheduler state. It excludes time in which the process was stopped. */
struct time_breakdown {
    uint64_t cpu_ns;
    uint64_t asleep_ns;
    uint64_t runnable_ns;
    uint64_t throttled_ns; /* the part of `runnable_ns` that a cgroup's quota imposed */
};

/* A function's time in a stall, with its busiest line; or a job's time on the pool's workers. */
struct function_time {
    const struct frame *frame;
    uint64_t duration_ns;
};

/* One stall, diagnosed. Any pointer may be NULL. */
struct diagnosis {
    enum finding_kind kind;
    const struct callback *callback;
    const struct frame *callback_frame; /* also set if only the stack identifies it */
    const struct frame *cause_frame;
    const struct off_cpu_reason *reason; /* why the thread slept */
    uint32_t stack;

    uint64_t length_ns;
    struct time_breakdown breakdown;
    struct function_time function_times[MAX_FUNCTION_TIMES]; /* by descending duration */
    enum phase phase;                                        /* PHASE_COUNT if it is not known */
    bool is_ongoing;

    /* Of a queue flood or a phase overload */
    uint64_t call_count; /* 0 if inferred from samples; `longest_call_ns` is then a bound */
    uint64_t longest_call_ns;

    /* Of a timeout race */
    struct timeout_race timeout_race;
    const struct frame *blocking_callback; /* the callback that kept the loop from polling */

    /* Of a GC */
    const char *gc_name;
};

/* The calls of one callback that waited behind a stall, and the wait attributed to it. */
struct delay {
    uint64_t count;
    uint64_t worst_ns;
    uint64_t total_ns;
    bool is_bound; /* `worst_ns` is an upper bound */
};

struct delayed_callback {
    const struct callback *callback;
    struct delay delay;
};

struct finding {
    struct diagnosis worst;
    const struct trace_loop *loop; /* where it was last seen */
    uint64_t count;
    uint64_t total_ns;
    struct time_breakdown breakdown; /* of all its stalls */
    uint64_t wait_caused_ns;         /* the sum over `delayed_callbacks` */
    bool is_ongoing;
    GPtrArray *delayed_callbacks; /* struct delayed_callback, by descending total delay */
    GHashTable *delayed_by_callback;
    uint32_t index; /* in the result of finding_table_finish() */
};

struct finding_table;

struct finding_table *finding_table_new(void);

/* Adds `stall` to the finding with the same kind, callback, cause frame and system call. */
struct finding *finding_table_add(struct finding_table *table, const struct diagnosis *stall);

/* Frees `table`. Returns an array that owns the findings, by descending `wait_caused_ns`. */
GPtrArray *finding_table_finish(struct finding_table *table);

/* Creates a reference-counted finding for `stall`, in no table and with a count of 0. */
struct finding *finding_new(const struct diagnosis *stall);
void finding_ref(struct finding *finding);
void finding_unref(struct finding *finding);

void finding_add_stall(struct finding *finding, const struct diagnosis *stall);
void finding_sort_delayed_callbacks(struct finding *finding);
void finding_add_delay(struct finding *finding, const struct callback *callback,
                       struct delay delay);
void time_breakdown_add(struct time_breakdown *destination, struct time_breakdown source);
void delay_merge(struct delay *destination, struct delay source);

/* Inserts `function_time` in sorted order, and drops the smallest of the MAX_FUNCTION_TIMES + 1. */
void function_times_insert(struct function_time *function_times,
                           struct function_time function_time);
