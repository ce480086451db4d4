#include "c_language.h"

#include "analyzer/frontends/c/source_file.h"

const struct lint_language c_lint_language = {
    .name = "C",
    .fallback_heading =
        "Read as " FALLBACK_STANDARD ", since they do not parse as " DEFAULT_STANDARD,
    .advice[LINT_RULE_SLEEP] = "set a timer instead",
    .advice[LINT_RULE_FILE_IO] = "move it to the thread pool, or to start-up",
    .advice[LINT_RULE_BLOCKING_IO] =
        "use the thread pool for a file; make a socket or pipe non-blocking",
    .advice[LINT_RULE_NAME_LOOKUP] = "use the loop's resolver, or the thread pool",
    .advice[LINT_RULE_CHILD_PROCESS] = "spawn it, and let the loop report its exit",
    .advice[LINT_RULE_WAIT] =
        "let the loop watch for the event, or wake the loop from the other thread",
    .advice[LINT_RULE_NO_CALLBACK] = "pass a callback",
    .advice[LINT_RULE_NESTED_LOOP] = "return to the loop, and continue in another callback",
    .advice[LINT_RULE_BLOCKING_CALL] = "move it to the thread pool",
    .advice[LINT_RULE_QUEUE_FLOOD] = "use ls_set_immediate, or add a termination condition",
};
