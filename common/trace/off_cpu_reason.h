/* Why a loop's thread was off the CPU. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum off_cpu_state {
    OFF_CPU_POLLING,
    OFF_CPU_ASLEEP,
    OFF_CPU_LOCKED, /* asleep on a lock */
    OFF_CPU_RUNNABLE,
    OFF_CPU_THROTTLED, /* runnable, but its cgroup has used up its quota */
    OFF_CPU_STOPPED,
    OFF_CPU_STATE_COUNT,
};
#define OFF_CPU_STATE_NAMES "polling", "asleep", "locked", "runnable", "throttled", "stopped"

/* The strings may be NULL. In a trace that has been read, the trace owns them. */
struct off_cpu_reason {
    enum off_cpu_state state;
    const char *syscall;
    const char *wait_target; /* such as "file /var/log/app.log" or "child process gzip" */
    const char *waker;       /* the name of the thread that released a lock */
    uint32_t waker_tid;
};

static inline bool off_cpu_state_is_sleep(enum off_cpu_state state)
{
    return state == OFF_CPU_ASLEEP || state == OFF_CPU_LOCKED;
}

/* The prefix of the `wait_target` of a wait for a child. Traces store it. */
#define CHILD_PROCESS_TARGET "child process"

static inline bool off_cpu_reason_is_child_wait(const struct off_cpu_reason *reason)
{
    return reason->wait_target && g_str_has_prefix(reason->wait_target, CHILD_PROCESS_TARGET);
}

/* Whether the system call is nanosleep or clock_nanosleep. */
static inline bool off_cpu_reason_is_timed_sleep(const struct off_cpu_reason *reason)
{
    return reason->syscall && g_str_has_suffix(reason->syscall, "nanosleep");
}
