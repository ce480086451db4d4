#pragma once

#include <sys/types.h>

/*
 * Formats `command` for a trace: the program, and the arguments that are files in `directory`.
 * Other arguments are omitted because they can contain passwords, payloads and variables.
 */
char *command_line_describe(char **command, const char *directory);

/* Like command_line_describe(), for the running process `pid`. */
char *command_line_describe_process(pid_t pid);
