#pragma once

#include "analyzer/lint/language.h"

extern const struct lint_language c_lint_language;
