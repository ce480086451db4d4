/* Parses the [lint] section of the config file, which extends the API tables. */
#pragma once

#include "analyzer/frontends/c/lint/apis.h"
#include "common/base/error.h"

[[nodiscard]] bool lint_settings_read(const char *path, struct apis *apis, GError **error);
