/* Detects kernel features independently of loopscope, and hides them. */
#pragma once

#include "support.h"

/* Returns whether the kernel has the generic socket tracepoints of Linux 6.3. */
bool kernel_has_socket_tracepoints(void);

/* Hides those tracepoints from this test and its child processes. */
void hide_socket_tracepoints(void);
