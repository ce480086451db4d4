/* What each of GCC's options means for parsing. */
#pragma once

#include "common/base/error.h"

enum flag_action {
    FLAG_DROP,         /* cannot change the meaning of the source */
    FLAG_KEEP,         /* libclang takes it as it is */
    FLAG_REPLACE,      /* libclang takes the rule's `replacement` */
    FLAG_PROBE,        /* libclang takes some values, on some targets */
    FLAG_TARGET,       /* as FLAG_PROBE, and decides which of those it takes */
    FLAG_STANDARD,     /* selects the language standard */
    FLAG_INCLUDE,      /* -include */
    FLAG_SYSROOT,      /* --sysroot= */
    FLAG_PREPROCESSOR, /* -Xpreprocessor, with one argument for the preprocessor */
    FLAG_LIST,         /* -Wp, with several */
    FLAG_LANGUAGE,     /* selects a language other than C */
    FLAG_UNSUPPORTED,  /* may change the meaning of the source, but has no equivalent */
    FLAG_OPERAND,      /* no option: a compiler, a wrapper or an input file */
    FLAG_UNKNOWN,
};

struct flag_rule {
    enum flag_action action;
    const char *pattern; /* a regular expression for the whole flag */
    const char *replacement;
};

/*
 * Consumes one option and its value from `*arguments`, and returns both as one string in the short
 * spelling, for g_free(): "--define-macro", "X" gives "-DX". NULL if the value is missing.
 */
char *flag_read_next(char *const **arguments, GError **error);

/* `flag` is a result of flag_read_next(). Never returns NULL. */
const struct flag_rule *flag_find_rule(const char *flag);
