/* Evaluates the budgets on a trace, and checks that the trace is complete enough for that. */
#pragma once

#include "budget_results.h"

/* Why a trace cannot be evaluated. */
enum trace_defect {
    DEFECT_NO_LOOP,
    DEFECT_TRUNCATED,
    DEFECT_LOST_EVENTS,
    DEFECT_NO_IO_WAITS, /* a budget names the io queue, but a loop's I/O was not recorded */
    DEFECT_COUNT,
};

struct budget_evaluation {
    const struct budgets *budgets;
    struct analysis *analysis; /* on the adjusted clock, without the exempt processes */
    GArray *results;           /* struct budget_result, by severity and then by value */
    GPtrArray *unused_scopes;  /* exemptions and overrides that applied to nothing */
    bool has_defect[DEFECT_COUNT];
    const struct trace_loop *loop_without_io_waits; /* NULL if there is none, or no wait budget */
    bool has_baseline;
};

/* The trace and the budgets must outlive it. `options` gives the threshold and the progress. */
struct budget_evaluation *budget_evaluation_new(const struct trace *trace,
                                                const struct budgets *budgets,
                                                struct analysis_options options, GError **error);
void budget_evaluation_free(struct budget_evaluation *evaluation);

typedef struct budget_evaluation budget_evaluation_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(budget_evaluation_t, budget_evaluation_free)

/* Accepts each violation that `earlier` also had, unless it is significantly larger now. */
void budget_evaluation_apply_baseline(struct budget_evaluation *evaluation,
                                      const struct budget_evaluation *earlier);
