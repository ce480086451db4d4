/*
 * One simulated run of the program. Each nondeterministic value or duration is a choice point,
 * where the run takes alternative 0 unless its scenario has a decision for it.
 */
#pragma once

#include "analyzer/model/order_rules.h"
#include "undecided.h"

enum {
    /* The maximum duration of code that is modelled as instant: just over one loop clock tick. */
    JITTER_NS = 1100000,
};

enum choice_point_kind {
    CHOICE_POINT_JITTER,
    CHOICE_POINT_SLOW_JOB,
    CHOICE_POINT_WAKE_LATENCY,
    CHOICE_POINT_UNKNOWN_DURATION,
    CHOICE_POINT_UNKNOWN_DELAY,
    CHOICE_POINT_BRANCH,
    CHOICE_POINT_CLOCK,
    CHOICE_POINT_LIBUV,
    CHOICE_POINT_KIND_COUNT,
};

struct choice_point {
    enum choice_point_kind kind;
    int alternative_count;            /* 0 for an unbounded delay */
    const struct source_site *site;   /* NULL if it is in the loop itself */
    const struct source_site *origin; /* of the unknown value that it depends on, or NULL */
    uint64_t time_ns;
};

/* Selects `alternative` at the choice point with this index. */
struct decision {
    guint choice_point_index;
    uint64_t alternative; /* a delay in nanoseconds, or an index for a branch, clock or libuv */
};

struct predicted_call {
    const char *name;               /* of the callback; interned */
    const struct source_site *site; /* where it was scheduled */
    const char *text;               /* its argument, if that is a string literal */
    uint64_t label_hash;            /* hash of `name` and `text`, which the report shows */
    uint64_t identity;              /* the same in every run that has this call */
    enum queue queue;
    enum dispatch_reason reason;
    uint64_t delay_ms; /* of a timer */
    bool repeats;
    uint64_t started_ns;
};

struct run {
    GArray *calls;             /* struct predicted_call */
    GArray *choice_points;     /* struct choice_point */
    GArray *undecided_reasons; /* struct undecided_reason */
    GArray *ready_times_ns;    /* uint64_t: when each timer or job became ready */
    uint64_t step_count;
    bool is_truncated;
};

struct scenario {
    const struct decision *decisions; /* sorted by choice_point_index */
    guint decision_count;
    guint max_calls;
    GHashTable *long_loops;  /* loops and bodies known to exceed their step limit */
    bool records_long_loops; /* changes the choice point indexes of later runs */
};

struct run *run_new(void);
void run_free(struct run *run);

static inline const struct predicted_call *run_get_call(const struct run *run, guint index)
{
    return &g_array_index(run->calls, struct predicted_call, index);
}

typedef struct run run_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_t, run_free)
