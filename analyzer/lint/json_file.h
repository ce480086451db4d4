#pragma once

#include "common/base/error.h"

#include <jansson.h>

/* Accepts a byte order mark. An error message contains `path` and the line. */
json_t *json_file_read(const char *path, GError **error);
