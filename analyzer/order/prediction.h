/*
 * The order of a program's callbacks, predicted from its source.
 *
 * The prediction is the run that takes the default alternative at every choice point. If another
 * alternative changes the order, that is a race for a timing choice point, and an undecided reason
 * for any other.
 */
#pragma once

#include "frontend.h"
#include "run.h"

enum {
    MAX_PREDICTED_CALLS = 10000,
};

struct race {
    struct predicted_call first;
    struct predicted_call second;
    struct choice_point choice_point; /* the one that reverses their order */
    uint64_t delay_ns;
    bool needs_other_decisions; /* also needs another delay or branch */
};

struct prediction {
    struct run *run;
    GArray *races;                   /* struct race, one for each pair of names and texts */
    GHashTable *racing_calls;        /* the identity of each call that is in a race */
    GArray *undecided_reasons;       /* struct undecided_reason */
    GPtrArray *other_callback_names; /* of the callbacks that occur only in other runs */
};

/* The result refers to the source sites and strings of `program`, which must outlive it. */
struct prediction *prediction_create(struct order_program program);
void prediction_free(struct prediction *prediction);

static inline bool prediction_is_certain(const struct prediction *prediction)
{
    return !prediction->races->len && !prediction->undecided_reasons->len;
}

typedef struct prediction prediction_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prediction_t, prediction_free)
