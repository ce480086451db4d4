/*
 * Traces a launched command without eBPF. Its loops register with the batch server, and are polled
 * periodically because there is no exit notification.
 */
#pragma once

#include "tracer/capture/backend.h"

/* Opening it makes this process a child subreaper. */
extern const struct capture_backend_ops socket_backend_ops;
