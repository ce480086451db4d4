#include "launch.h"

#include "common/base/installation.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The preload identifies itself by its real path. */
char *node_find_agent_file(const char *name)
{
    return installation_find_file((const char *[]){"node", "../lib/loopscope", nullptr}, name);
}

static char *find_preload(bool records_promises)
{
    return node_find_agent_file(records_promises ? "loopscope-promises.cjs" : "loopscope.cjs");
}

bool node_check_agent(GError **error)
{
    g_autofree char *preload = find_preload(false);
    if (!preload)
        return set_error(error, FAILURE_TRACING, "loopscope was moved without its preload");
    g_autofree char *directory = g_path_get_dirname(preload);
    g_auto(GStrv) names = g_strsplit(NODE_PRELOAD_FILES, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, nullptr);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return set_errno_error(error, FAILURE_TRACING, "cannot read %s", path);
        close(fd);
    }
    return true;
}

/* Under its permission model, Node exits at a preload that it has not been allowed to read. */
static bool has_permission_flag(const char *text)
{
    return text && (strstr(text, "--permission") || strstr(text, "--experimental-permission"));
}

static void append_quoted(GString *options, const char *path)
{
    const char *quote = strpbrk(path, " \"\\") ? "\"" : "";
    g_string_append(options, quote);
    for (; *path; path++) {
        if (*path == '"' || *path == '\\')
            g_string_append_c(options, '\\');
        g_string_append_c(options, *path);
    }
    g_string_append(options, quote);
}

/* The preload goes first, so that the timers are wrapped before the program's preloads run. */
void node_prepare_environment(const struct launch_options *options)
{
    const char *existing = g_getenv("NODE_OPTIONS");
    g_autofree char *command_line = g_strjoinv(" ", options->command);
    g_autofree char *preload = find_preload(options->records_promises);
    if (!preload || !node_check_agent(nullptr) || has_permission_flag(existing) ||
        has_permission_flag(command_line))
        return;
    g_autoptr(GString) value = g_string_new("--require ");
    append_quoted(value, preload);
    if (existing)
        g_string_append_printf(value, " %s", existing);
    g_setenv("NODE_OPTIONS", value->str, true);
}
