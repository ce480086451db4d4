/* The significant changes between two runs. Both analyses must outlive the comparison. */
#pragma once

#include "analyzer/pipeline/analysis.h"
#include "order_changes.h"

enum change_kind {
    CHANGE_NEW,
    CHANGE_WORSE,
    CHANGE_BETTER,
    CHANGE_GONE,
    CHANGE_SAME,
};
#define CHANGE_NAMES "new", "worse", "better", "gone", "same"

/* `old` is NULL for CHANGE_NEW, and `new` is NULL for CHANGE_GONE. */
struct finding_change {
    enum change_kind kind;
    const struct finding *old;
    const struct finding *new;
};

struct callback_change {
    enum change_kind wait;
    enum change_kind run;
    const struct callback *old;
    const struct callback *new;
};

struct comparison {
    const struct analysis *old;
    const struct analysis *new;
    GArray *findings;  /* struct finding_change */
    GArray *callbacks; /* struct callback_change */
    GArray *order;     /* struct order_change */
};

struct comparison *compare_analyses(const struct analysis *old, const struct analysis *new,
                                    GError **error);
void comparison_free(struct comparison *comparison);

typedef struct comparison comparison_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison_t, comparison_free)
