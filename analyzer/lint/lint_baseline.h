/* Suppresses the findings that an earlier run reported. */
#pragma once

#include "analyzer/check/match_key.h"
#include "lint.h"

/* Returns a key that identifies the finding independently of line numbers. */
struct match_key call_path_create_match_key(const struct call_path *path);

/* Reads the output of `lint --json`, and returns an array of struct match_key. */
GArray *lint_baseline_read(const char *path, GError **error);

/* Each of `baseline_keys` suppresses at most one path. */
void lint_apply_baseline(struct lint *lint, const GArray *baseline_keys);
