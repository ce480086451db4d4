/* Starts a command in two steps, so that it can be traced from its first instruction. */
#pragma once

#include "common/base/error.h"

#include <sys/types.h>

struct launch {
    pid_t pid; /* 0 once it has been reaped */
    int socket;
    const char *name;
    bool has_exited; /* set by launch_reap_children() */
    int status;      /* the wait status, if has_exited */
};

struct launch_options {
    char **command;
    bool records_promises;
    /* Called in the child just before exec, with the command's credentials. */
    void (*prepare_environment)(const struct launch_options *options);
};

/* Forks a child that waits. Call it before changing anything that the command would inherit. */
[[nodiscard]] bool launch_prepare(struct launch *launch, const struct launch_options *options,
                                  GError **error);

/* Makes the child exec as the sudo user. `server_name` sets LOOPSCOPE_INBOX; empty unsets it. */
[[nodiscard]] bool launch_start(struct launch *launch, const char *server_name, GError **error);

/* Reaps exited children, including orphans, without blocking. Returns whether any remains. */
bool launch_reap_children(struct launch *launch);

/* Returns the child's exit status as a shell would. A child never started exits at once. */
int launch_wait_for_exit(struct launch *launch);
