#include "exit_status.h"

#include "status_line.h"

#include <stdio.h>

int resolve_exit_status(int command_status, GError **error)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && !*error)
        set_errno_error(error, FAILURE_INPUT, "cannot write to standard output");
    if (!*error)
        return command_status;
    status_line_print_message("%s", (*error)->message);
    return (int)get_failure_kind(*error);
}
