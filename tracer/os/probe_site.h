/* Where a uprobe attaches. */
#pragma once

#include "bpf/messages.h"

#include <stdint.h>

/* Offsets into a file. The kernel raises the semaphore while the probe is attached. */
struct probe_site {
    uint64_t offset;
    uint64_t semaphore_offset; /* 0 if there is none */
    enum uprobe_kind kind;
};
