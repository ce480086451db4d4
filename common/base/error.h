/* Errors, as GError. The error code is the exit status. */
#pragma once

#include <glib.h>

enum failure_kind {
    FAILURE_INPUT = 2,   /* bad usage, or a file that cannot be read or written */
    FAILURE_TRACING = 3, /* could not trace, or saw no loop */
};

/* Both set `error` and return false. The second adds the description of errno. */
bool set_error(GError **error, enum failure_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool set_errno_error(GError **error, enum failure_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

enum failure_kind get_failure_kind(const GError *error);
