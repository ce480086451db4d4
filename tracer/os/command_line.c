#include "command_line.h"

#include "proc.h"

#include <glib.h>
#include <string.h>

static bool is_file_argument(const char *argument, const char *directory)
{
    g_autofree char *path =
        g_build_filename(g_path_is_absolute(argument) ? "/" : directory, argument, nullptr);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

char *command_line_describe(char **command, const char *directory)
{
    GString *text = g_string_new(command[0]);
    /* A program that has set its process title may have all its arguments in command[0]. */
    if (!is_file_argument(command[0], directory))
        g_string_truncate(text, strcspn(command[0], " "));
    for (char **argument = command + 1; *argument; argument++)
        if (is_file_argument(*argument, directory))
            g_string_append_printf(text, " %s", *argument);
    return g_string_free(text, false);
}

char *command_line_describe_process(pid_t pid)
{
    g_auto(GStrv) command = proc_read_command(pid);
    g_autofree char *directory = g_strdup_printf("/proc/%d/cwd", pid);
    return command ? command_line_describe(command, directory) : proc_read_name(pid);
}
