/* Checks that prevent a command's outputs from overwriting its inputs or each other. */
#pragma once

#include "common/base/error.h"

/* Returns whether both paths refer to the same file, which need not exist yet. */
bool is_same_file(const char *path, const char *other_path);

/* Fails if `report_path` and `trace_path` refer to the same file. */
[[nodiscard]] bool check_trace_not_overwritten(const char *trace_path, const char *report_path,
                                               GError **error);
