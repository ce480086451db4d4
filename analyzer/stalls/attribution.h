/* A loop's recent stalls, and the attribution of later calls' waits to them. */
#pragma once

#include "context.h"
#include "diagnose.h"

struct stall_totals {
    uint64_t count; /* of iterations that contained a stall */
    uint64_t total_ns;
};

struct attribution {
    const struct loop_context *context;
    struct stall_totals totals;
    GArray *spans;
    uint64_t last_counted_iteration;
};

enum {
    MIN_DELAY_NS = 1000000,
};

void attribution_init(struct attribution *attribution, const struct loop_context *context);
void attribution_clear(struct attribution *attribution);

/*
 * Diagnoses `interval`, which is part of loop iteration `iteration`, and stores the result. Returns
 * the number of spans added.
 */
int attribution_add_interval(struct attribution *attribution, const struct busy_interval *interval,
                             uint64_t start_ns, uint64_t iteration);

/* Evicts the stalls that ended by `until_ns`. */
void attribution_evict_until(struct attribution *attribution, uint64_t until_ns);

/* Attributes `delay`, which lies within their interval, to the newest `span_count` spans. */
void attribution_add_delay_to_newest(struct attribution *attribution, int span_count, uint32_t site,
                                     struct delay delay);

/* Attributes to each retained stall its part of the wait of `call`. */
void attribution_divide_wait(struct attribution *attribution, const struct call *call);

/* `fallback_callback` is the blocking callback if no stall delayed the poll. It may be NULL. */
void attribution_report_timeout_race(struct attribution *attribution,
                                     const struct timeout_race *race,
                                     const struct callback *fallback_callback);

/* Returns the part of the wait of `call` in the range, or no delay if below MIN_DELAY_NS. */
struct delay compute_delay_within(const struct call *call, uint64_t start_ns, uint64_t end_ns);
