/* The commands that parse C are a separate executable, so that only they need libclang. */
#include "commands.h"
#include "common/base/installation.h"
#include "tracer/os/sudo_user.h"

#include <unistd.h>

#define STATIC_EXECUTABLE "loopscope-static"

int exec_static_command(char **arguments, GError **error)
{
    g_autofree char *path = installation_find_file(
        (const char *[]){".", "../lib/loopscope", nullptr}, STATIC_EXECUTABLE);
    if (!path)
        return set_error(error, FAILURE_INPUT,
                         "'%s' needs " STATIC_EXECUTABLE
                         ", which is not beside loopscope or in ../lib/loopscope; "
                         "install the package loopscope-lint, or run 'make install'",
                         arguments[0]);
    if (!drop_privileges())
        return set_errno_error(error, FAILURE_INPUT, "cannot switch to the user who ran sudo");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, path);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    execv(path, argv);
    return set_errno_error(error, FAILURE_INPUT, "cannot run %s", path);
}
