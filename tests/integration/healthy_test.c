/* Healthy programs, which must produce no finding. */
#include "tests/support/fault_injection.h"

#include <sched.h>
#include <signal.h>

SUITE(healthy);

Test(healthy, idle_loop)
{
    expect_no_finding(record_and_report(PROGRAM("many_calls") " idle"));
}

Test(healthy, busy_server_with_short_calls)
{
    json_t *report = record_and_report(PROGRAM("many_calls") " echo");
    expect_no_finding(report);
    expect_integer(report, "callbacks.name=echo_data.count", 2000);
    cr_assert_gt(json_number_value(get_json_path(report, "loops.0.utilisation")), 0.8);
}

Test(healthy, long_pool_jobs)
{
    json_t *report = record_and_report(PROGRAM("many_calls") " long-jobs");
    expect_no_finding(report);
    cr_assert_geq(get_json_integer(report, "callbacks.name=on_resolved.pool_work_ns.max"),
                  (int64_t)(120 * MS));
}

/* Alternates 30 ms of running with stops of 100 ms. */
static void stop_and_continue(const char *name)
{
    struct child *tracer =
        spawn_command(LOOPSCOPE " record -o t -- " PROGRAM("many_calls") " %s", name);
    /* On one CPU, the test must have a higher priority than the program in order to stop it. */
    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){2});
    pid_t pid = read_pid(tracer);
    for (int i = 0; i < 2; i++) {
        g_usleep(30000);
        kill(pid, SIGSTOP);
        g_usleep(100000);
        kill(pid, SIGCONT);
    }
    g_usleep(30000);
    expect_status(wait_for_exit(tracer), 0);
    json_t *report = get_json_report("t");
    expect_no_finding(report);
    cr_assert_geq(get_json_integer(report, "callbacks.name=delayed_timer.wait_ns.max"),
                  (int64_t)(50 * MS));
}

Test(healthy, stopped_while_polling)
{
    stop_and_continue("polling");
}

Test(healthy, stopped_in_short_callbacks)
{
    stop_and_continue("busy");
}

Test(healthy, stopped_with_jobs_queued)
{
    stop_and_continue("jobs");
}
