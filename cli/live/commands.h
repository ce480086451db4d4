/* The commands that attach to a running service. Their contract is that of cli/commands.h. */
#pragma once

#include "common/base/error.h"

int command_top(char **arguments, GError **error);
int command_watch(char **arguments, GError **error);
