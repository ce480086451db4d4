/* A command receives `arguments`, its name first. It returns the exit status or sets `error`. */
#pragma once

#include "common/base/error.h"

int command_run(char **arguments, GError **error);
int command_record(char **arguments, GError **error);
int command_report(char **arguments, GError **error);
int command_check(char **arguments, GError **error);
int command_diff(char **arguments, GError **error);
int command_explain(char **arguments, GError **error);
int command_doctor(char **arguments, GError **error);

/* Executes loopscope-static, which implements the commands that need libclang. */
int exec_static_command(char **arguments, GError **error);
