/* Runs shell commands as children of the test, and kills them at teardown. */
#pragma once

#include <glib.h>
#include <stdio.h>
#include <sys/types.h>

struct command_result {
    int status; /* the exit status, or 128 + the signal number */
    const char *out;
    const char *err;
};

struct child {
    pid_t pid;
    FILE *in;
    FILE *out;
    char *err_path;
};

/* Runs the formatted command with `sh -c exec`, in a new process group. */
struct child *spawn_command(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *read_line(struct child *child);
pid_t read_pid(struct child *child);

/* Closes child->in, reads child->out to the end, and reaps the child. */
struct command_result wait_for_exit(struct child *child);

#define run_command(...) wait_for_exit(spawn_command(__VA_ARGS__))
#define run_ok(...) expect_status(run_command(__VA_ARGS__), 0)
struct command_result expect_status(struct command_result result, int status);

/* Builds a program against the library's pkg-config file, as a user would. */
void compile_program(const char *compiler_and_flags, const char *source, const char *output);
