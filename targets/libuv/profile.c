#include "profile.h"

static const struct frame_pattern patterns[] = {
    {FRAME_ROLE_LOOP_API, "uv_*"},
    {FRAME_ROLE_LOOP_ENTRY, "uv_run"},
    {FRAME_ROLE_LOOP_ITERATION, "uv_run*"},
    {FRAME_ROLE_LOOP_ITERATION, "uv__run*"},
    {FRAME_ROLE_LOOP_ITERATION, "uv__io_poll*"},

    /* The poll comes last: a callback of another phase may poll a nested loop. */
    {FRAME_ROLE_PHASE, "uv__run_timers*", PHASE_TIMERS},
    {FRAME_ROLE_PHASE, "uv__run_pending*", PHASE_PENDING},
    {FRAME_ROLE_PHASE, "uv__run_check*", PHASE_CHECK},
    {FRAME_ROLE_PHASE, "uv__run_closing_handles*", PHASE_CLOSE},
    {FRAME_ROLE_PHASE, "uv__finish_close*", PHASE_CLOSE},
    {FRAME_ROLE_PHASE, "uv__io_poll*", PHASE_POLL},

    {FRAME_ROLE_LOCK_WRAPPER, "uv_*"},
    {FRAME_ROLE_BACKGROUND_WAIT, "uv_sem_wait*", .caller = "uv_once*"}, /* the pool is starting */
    {},
};

const struct loop_profile libuv_profile = {
    .name = "libuv",
    .display_name = "libuv",
    .patterns = patterns,
    .phase_source = PHASE_SOURCE_STACK,
    .ordering = ORDERING_PHASED,
    .advice[FINDING_POOL_SATURATION] = LIBUV_POOL_ADVICE,
    .child_process_advice = LIBUV_CHILD_PROCESS_ADVICE,
};
