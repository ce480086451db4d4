/* The capture backend that loads the eBPF programs, and drains their ring buffer. */
#pragma once

#include "tracer/capture/backend.h"

extern const struct capture_backend_ops ebpf_backend_ops;
