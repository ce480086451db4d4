#include "error.h"

#include <errno.h>

static GQuark get_error_domain(void)
{
    return g_quark_from_static_string("loopscope");
}

bool set_error(GError **error, enum failure_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(get_error_domain(), kind, format, arguments));
    va_end(arguments);
    return false;
}

bool set_errno_error(GError **error, enum failure_kind kind, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return set_error(error, kind, "%s: %s", message, cause);
}

enum failure_kind get_failure_kind(const GError *error)
{
    return error->domain == get_error_domain() ? (enum failure_kind)error->code : FAILURE_INPUT;
}
