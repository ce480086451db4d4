/* Command-line option parsing. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct usage {
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *examples;
    bool accepts_command;    /* the operands may be a command to launch */
    bool requires_separator; /* they are a command only after "--" */
};

/* Whether the operands in `arguments` are a command, so that options end at the first operand. */
bool usage_expects_command(const struct usage *usage, char **arguments);

/*
 * Parses `arguments`, the command's name first, by two lists of entries; the second may be NULL.
 * Returns the operands, or NULL on an error. --help and --dump-usage print and exit.
 */
GStrv options_parse(char **arguments, const struct usage *usage, const GOptionEntry *entries,
                    const GOptionEntry *extra_entries, GError **error);

/* Ends `arguments` at the first "--", and returns the compiler flags that followed it, if any. */
char **options_split_off_flags(char **arguments);

/* Parses "50ms", "0.05 s"... The unit is optional only if `default_unit_ns` is not 0. */
[[nodiscard]] bool options_parse_duration(const char *option, const char *text,
                                          uint64_t default_unit_ns, uint64_t *ns, GError **error);

/* Parses a time relative to the start of a trace, which may be 0. */
[[nodiscard]] bool options_parse_timestamp(const char *option, const char *text, uint64_t *ns,
                                           GError **error);

/* Parses a size such as "256MB" or "1.5 GiB". */
[[nodiscard]] bool options_parse_size(const char *option, const char *text, uint64_t *bytes,
                                      GError **error);

[[nodiscard]] bool options_parse_pid(const char *text, pid_t *pid, GError **error);
