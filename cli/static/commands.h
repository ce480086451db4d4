/* The commands that link libclang. Their contract is that of cli/commands.h. */
#pragma once

#include "common/base/error.h"

int command_lint(char **arguments, GError **error);
int command_order(char **arguments, GError **error);
