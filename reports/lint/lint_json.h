#pragma once

#include "analyzer/lint/lint.h"

#include <stdio.h>

void lint_print_json(FILE *out, const struct lint *lint, const char *root);
