#include "profile.h"

/* The C library, on which every loop is built. */
static const struct frame_pattern patterns[] = {
    {FRAME_ROLE_PROCESS_ENTRY, "__libc_start*"},
    {FRAME_ROLE_BACKGROUND_WAIT, "exit*"}, /* an exit handler joins threads */
    {},
};

static const char blocking_advice[] = "avoid or bound this work, or move it off the loop's thread.";

const struct loop_profile epoll_profile = {
    .name = "epoll",
    .display_name = "epoll",
    .patterns = patterns,
    .phase_source = PHASE_SOURCE_NONE,
    .ordering = ORDERING_PHASED, /* its calls are I/O, ordered by readiness as in a poll phase */
    .advice[FINDING_BLOCKING_CPU] = blocking_advice,
    .advice[FINDING_BLOCKING_SYSCALL] = blocking_advice,
};
