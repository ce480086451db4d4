#pragma once

#include "error.h"

/* Returns the contents without a UTF-8 byte order mark, for g_free(). NUL bytes are an error. */
char *text_file_read(const char *path, GError **error);
