/* Helpers for the tests of `explain`, which read the trace "t". */
#pragma once

#include "analyzer/explain/explain.h"
#include "support.h"

/* Returns the output on one line, so that assertions do not depend on line wrapping. */
const char *run_explain(const char *names);

/* Asserts the `rule` and `verdict` for the two calls in `names`, and returns the output. */
const char *expect_order(const char *names, const char *rule, enum order_verdict verdict);

/* Asserts that `explain` rejects `names`, and returns its error output. */
const char *get_explain_error(const char *names);

struct trace *open_trace(void);

/* `b` may be NULL. */
struct explanation get_explanation(const char *a, const char *b);

/* Returns every call of `loop`, as the struct history_entry that order_explain() takes. */
GArray *list_history_calls(const struct trace *trace, const struct history *history, uint32_t loop);
