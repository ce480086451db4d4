#pragma once

#include "common/base/error.h"

/* Flushes standard output and prints `error`, if set. Returns the process's exit status. */
int resolve_exit_status(int command_status, GError **error);
