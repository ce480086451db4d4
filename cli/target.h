/* Parses the target of a recording command, and records it. */
#pragma once

#include "cli/common/options.h"
#include "tracer/session/recorder.h"

#define DEFAULT_TRACE_PATH "loopscope.trace"
#define TARGET_OPERANDS "(-- COMMAND... | -p PID)"

struct target {
    char *path;
    GStrv command;
    const char *trace_path; /* the operand, if it is a trace instead of a target */
    struct recording_options options;
};

/* Parses -o, -p, -d, --promises and the command, along with the caller's own entries. */
[[nodiscard]] bool target_parse(struct target *target, char **arguments, const struct usage *usage,
                                const GOptionEntry *extra_entries, GError **error);

/* Like target_parse(), but accepts a trace, so a command needs `--`. `path` may stay NULL. */
[[nodiscard]] bool target_parse_or_trace(struct target *target, char **arguments,
                                         const struct usage *usage,
                                         const GOptionEntry *extra_entries, GError **error);
void target_clear(struct target *target);

typedef struct target target_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(target_t, target_clear)

/* Records `target`, and prints progress and warnings to standard error. */
[[nodiscard]] bool target_record(struct target *target, struct recording_result *result,
                                 GError **error);
