/* The items of an earlier run, for distinguishing new items from known ones. */
#pragma once

#include "analyzer/model/percent.h"
#include "analyzer/pipeline/analysis.h"
#include "match_key.h"

struct baseline_entry {
    const struct match_key *match_key;
    uint64_t size_ns;
    const void *item;
    bool was_matched;
};

struct baseline;

/* `present` is the later run, whose callbacks show which files are still there. It may be NULL. */
struct baseline *baseline_new(const struct analysis *present);
void baseline_free(struct baseline *baseline);

typedef struct baseline baseline_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(baseline_t, baseline_free)

/* `match_key` must outlive `baseline`, which owns the result. */
const struct baseline_entry *baseline_add(struct baseline *baseline,
                                          const struct match_key *match_key, uint64_t size_ns,
                                          const void *item);

/* Returns the largest entry that matches `match_key`, or NULL. */
const struct baseline_entry *baseline_match(struct baseline *baseline,
                                            const struct match_key *match_key);

enum {
    SIGNIFICANT_GROWTH_PERCENT = 50,
    STALL_MARGIN_NS = 10'000'000,
};

/* Whether `value_ns` exceeds `reference_ns` by both SIGNIFICANT_GROWTH_PERCENT and `margin_ns`. */
static inline bool is_significantly_larger(uint64_t value_ns, uint64_t reference_ns,
                                           uint64_t margin_ns)
{
    return value_ns > reference_ns + MAX(scale_by_percent(reference_ns, SIGNIFICANT_GROWTH_PERCENT),
                                         margin_ns);
}
