/* Parses the budgets of `check` from the config file and from the equivalent flags. */
#pragma once

#include "analyzer/check/budgets.h"

/* The unparsed option values. Any may be NULL. */
struct budget_flags {
    char *config;
    char *max_block;
    GStrv max_waits;
    GStrv forbids;
    GStrv orders;
};

void budget_flags_clear(struct budget_flags *flags);

/* A flag overrides the file's value for the global scope. Returns NULL on error. */
struct budgets *budget_settings_read(const struct budget_flags *flags, GError **error);
