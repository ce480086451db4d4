/* Adds the preload to NODE_OPTIONS for a launched command. */
#pragma once

#include "tracer/os/launch.h"

/* Returns the real path of the agent's file `name`, or NULL if it is not installed. */
char *node_find_agent_file(const char *name);

/* Fails unless each file of the agent can be read. */
[[nodiscard]] bool node_check_agent(GError **error);

/* Leaves the environment unchanged if Node would fail to load the preload. */
void node_prepare_environment(const struct launch_options *options);
