/* Proves that one call starts before another under every timing. */
#pragma once

#include "history.h"

struct prover;

/*
 * If `is_optimistic` is true, a relation that `history` does not contain is assumed to hold. An
 * order that only an optimistic prover proves is unknown; one that neither proves is a race.
 */
struct prover *prover_new(struct history *history, bool is_optimistic);
void prover_free(struct prover *prover);

typedef struct prover prover_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prover_t, prover_free)

/* Both are roots of the history, or NULL for one that it lacks. */
bool prover_is_before(struct prover *prover, const struct history_entry *a,
                      const struct history_entry *b);

/* Whether timer `a` is always due before timer `b`, which alone does not make it run first. */
bool prover_is_due_first(struct prover *prover, const struct history_entry *a,
                         const struct history_entry *b);
