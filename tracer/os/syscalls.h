/* The system calls in which a thread can sleep. */
#pragma once

#include "bpf/messages.h"

enum syscall_wait_kind {
    WAITS_FOR_IO,
    WAITS_FOR_LOCK,
    WAITS_FOR_CHILD,
};

struct syscall_info {
    const char *name; /* NULL for one that is not in the table */
    enum wait_target_kind target_kind;
    enum syscall_wait_kind wait_kind;
};

const struct syscall_info *get_syscall_info(int number);
