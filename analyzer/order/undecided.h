/* The reasons why a prediction is incomplete. */
#pragma once

#include "source_site.h"

#include <glib.h>

enum undecided_kind {
    UNDECIDED_BRANCH,
    UNDECIDED_DELAY,
    UNDECIDED_CLOCK,
    UNDECIDED_LIBUV,
    UNDECIDED_LONG_LOOP,
    UNDECIDED_INFINITE_LOOP,
    UNDECIDED_UNKNOWN_CODE,
    UNDECIDED_UNKNOWN_FUNCTION,
    UNDECIDED_UNKNOWN_ID,
    UNDECIDED_FOREIGN_CALLBACK,
    UNDECIDED_EXTERNAL_EVENT,
    UNDECIDED_SHARED_DATA,
    UNDECIDED_UNSUPPORTED,
    UNDECIDED_NULL_DEREFERENCE,
    UNDECIDED_UNREACHABLE,
    UNDECIDED_TOO_MANY_CALLS,
    UNDECIDED_TOO_MANY_STEPS,
    UNDECIDED_SEARCH_TRUNCATED,
    UNDECIDED_KIND_COUNT,
};

struct undecided_reason {
    enum undecided_kind kind;
    const struct source_site *site; /* NULL if it has no source location */
    const char *name;               /* of the function or variable involved, or NULL */
};

/* Appends `reason`, unless `reasons` has one of the same kind on the same line. */
void undecided_add_reason(GArray *reasons, struct undecided_reason reason);
