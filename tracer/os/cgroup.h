/* The processes of a cgroup. */
#pragma once

#include "common/base/error.h"

/* Returns the directory for `path`, a directory or a path from /proc/PID/cgroup; or NULL. */
char *cgroup_find_directory(const char *path, GError **error);

/* Lists the pid_t of the cgroup and its descendants. Empty if it is missing, as in a restart. */
GArray *cgroup_list_processes(const char *directory);
