#include "profile.h"

#include "targets/libuv/profile.h"

static const struct frame_pattern patterns[] = {
    {FRAME_ROLE_LOOP_API, "ls_*"},
    {FRAME_ROLE_LOOP_ENTRY, "ls_main"},
    {},
};

const struct loop_profile libloopscope_profile = {
    .name = "runtime",
    .display_name = "libloopscope",
    .patterns = patterns,
    .phase_source = PHASE_SOURCE_CALLS,
    .ordering = ORDERING_PHASED,
    .advice[FINDING_POOL_SATURATION] = LIBUV_POOL_ADVICE,
    .child_process_advice = LIBUV_CHILD_PROCESS_ADVICE,
};
