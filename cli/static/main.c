/* loopscope-static, which loopscope executes for the commands that parse C sources. */
#include "analyzer/frontends/c/threads.h"
#include "cli/common/exit_status.h"
#include "cli/common/status_line.h"
#include "commands.h"

#include <locale.h>

static const struct command {
    const char *name;
    int (*run)(char **arguments, GError **error);
} commands[] = {
    {"lint", command_lint},
    {"order", command_order},
    {nullptr},
};

static int dispatch_command(char **arguments, GError **error)
{
    for (const struct command *command = commands; command->name; command++)
        if (g_strcmp0(arguments[0], command->name) == 0)
            return command->run(arguments, error);
    return set_error(error, FAILURE_INPUT,
                     "loopscope-static is internal to loopscope; see 'loopscope --help'");
}

static void *run_command(void *arguments)
{
    g_autoptr(GError) error = nullptr;
    int status = dispatch_command(arguments, &error);
    return GINT_TO_POINTER(resolve_exit_status(status, &error));
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    threads_configure();
    g_autoptr(GError) error = nullptr;
    GThread *thread = g_thread_try_new("command", run_command, argv + 1, &error);
    if (thread)
        return GPOINTER_TO_INT(g_thread_join(thread));
    status_line_print_message("%s; raise 'ulimit -v' or 'ulimit -u'", error->message);
    return FAILURE_INPUT;
}
