/*
 * These tests measure real delays, so other load must not keep their processes from the CPU. Each
 * test raises its own priority, and all that it starts inherits it. That includes the contenders
 * of the starvation tests, which therefore compete with their target at equal priority.
 */
#include "tests/support/support.h"

#include <sys/resource.h>
#include <unistd.h>

/* The tracer reads its ring buffer at -20, and must still outrank its target. */
constexpr int test_niceness = -15;

/* With autogroups, niceness ranks only the threads of one session, and each session has its own. */
static void raise_session_priority(void)
{
    setsid();
    FILE *autogroup = getsid(0) == getpid() ? fopen("/proc/self/autogroup", "w") : nullptr;
    if (!autogroup)
        return;
    fputs("-20", autogroup);
    fclose(autogroup);
}

void prepare_test_process(void)
{
    cr_assert_eq(setpriority(PRIO_PROCESS, 0, test_niceness), 0, "integration tests need root");
    raise_session_priority();
}
