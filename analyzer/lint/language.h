#pragma once

#include "rule.h"

/* The text of a report that depends on the source language. Each front end defines one. */
struct lint_language {
    const char *name;
    const char *fallback_heading; /* introduces the sources that have `used_fallback_dialect` */
    const char *advice[LINT_RULE_COUNT];
};
