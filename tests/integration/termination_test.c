/* No finished call is lost however the target terminates, and the target outlives the tracer. */
#include "tests/support/support.h"

#include <signal.h>
#include <sys/wait.h>

SUITE(termination);

static json_t *expect_every_call(void)
{
    json_t *report = get_json_report("t");
    expect_integer(report, "callbacks.name=counted.count", 5000);
    expect_integer(report, "callbacks.name=last.count", 1);
    expect_integer(report, "capture.lost", 0);
    return report;
}

static struct child *record_termination(const char *mode, pid_t *target)
{
    run_ok("rm -f t");
    struct child *tracer =
        spawn_command(LOOPSCOPE " record -o t -- " PROGRAM("termination") " %s", mode);
    *target = read_pid(tracer);
    return tracer;
}

Test(termination, exit_crash_kill_and_exec_lose_no_call)
{
    static const struct {
        const char *mode;
        int status;
    } modes[] = {{"return", 0},           {"exit", 7},        {"crash", 128 + SIGSEGV},
                 {"kill", 128 + SIGKILL}, {"thread-exit", 0}, {"exec /bin/false", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        pid_t target;
        expect_status(wait_for_exit(record_termination(modes[i].mode, &target)), modes[i].status);
        cr_assert(json_is_false(get_json_path(expect_every_call(), "capture.truncated")));
    }
}

Test(termination, exec_of_another_runtime_program_is_traced)
{
    json_t *report =
        record_and_report(PROGRAM("termination") " exec " PROGRAM("chain") " tick 5000");
    expect_every_call();
    expect_integer(report, "callbacks.name=step.count", 5000);
    expect_integer(report, "loops.1.pid", get_json_integer(report, "loops.0.pid"));
}

Test(termination, sigint_ends_a_hang_with_a_complete_trace)
{
    pid_t target;
    struct child *tracer = record_termination("hang", &target);
    g_usleep(200000); /* the duration of the hang */
    kill(-tracer->pid, SIGINT);
    expect_status(wait_for_exit(tracer), 128 + SIGINT);
    json_t *report = expect_every_call();
    cr_assert(json_is_false(get_json_path(report, "capture.truncated")));
    cr_assert(json_is_true(get_json_path(report, "findings.callback=last.ongoing")));
    expect_between(get_json_integer(report, "findings.0.delayed.name=heartbeat.worst_wait_ns"),
                   190 * MS, 5 * SECOND);
}

Test(termination, signal_to_the_tracer_is_forwarded)
{
    pid_t target;
    struct child *tracer = record_termination("idle", &target);
    kill(tracer->pid, SIGTERM);
    expect_status(wait_for_exit(tracer), 128 + SIGTERM);
    expect_every_call();
}

Test(termination, command_that_ignores_sigint_keeps_running)
{
    pid_t target;
    struct child *tracer = record_termination("ignore-sigint", &target);
    wait_for_wait_channel(target, "nanosleep");
    kill(tracer->pid, SIGINT);
    waitid(P_PID, tracer->pid, &(siginfo_t){}, WEXITED | WNOWAIT);
    cr_assert_eq(kill(target, SIGKILL), 0);
    expect_substring(expect_status(wait_for_exit(tracer), 128 + SIGINT).err, "running as process");
    expect_every_call();
}

Test(termination, calls_of_an_idle_or_hung_loop_are_flushed)
{
    static const char *const modes[] = {"idle", "hang"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        pid_t target;
        struct child *tracer = record_termination(modes[i], &target);
        wait_until(LOOPSCOPE " report --calls t | grep -q last");
        kill(-tracer->pid, SIGKILL);
        wait_for_exit(tracer);
        cr_assert(json_is_true(get_json_path(expect_every_call(), "capture.truncated")));
    }
}

Test(termination, program_continues_when_the_tracer_is_killed)
{
    struct child *tracer = spawn_command(LOOPSCOPE " record -o t -- sh -c '" PROGRAM(
        "chain") " tick 50000000; " PROGRAM("chain") " tick 1'");
    cr_assert_str_eq(read_line(tracer), "started\n");
    pid_t shell = wait_for_child(tracer->pid, 0);
    wait_for_events(wait_for_child(shell, 0));
    kill(tracer->pid, SIGKILL);
    cr_assert_str_eq(wait_for_exit(tracer).out, "finished\nstarted\nfinished\n");
}

Test(termination, drops_are_counted_exactly_and_create_no_stall)
{
    constexpr int64_t count = 4000000; /* the ring buffer holds about a million calls */
    struct child *tracer =
        spawn_command(PLAIN_LOOPSCOPE " record -o t -- " PROGRAM("chain") " immediate %ld", count);
    read_line(tracer);
    wait_for_events(wait_for_child(tracer->pid, 0));
    kill(tracer->pid, SIGSTOP);
    cr_assert_str_eq(read_line(tracer), "finished\n");
    kill(tracer->pid, SIGCONT);
    const char *summary = expect_status(wait_for_exit(tracer), 0).err;

    json_t *report = get_json_report("t");
    expect_substring(summary, strstr(run_ok(LOOPSCOPE " report t").out, "   Events: "));
    int64_t lost = get_json_integer(report, "capture.lost") -
                   get_json_integer(report, "capture.lost_from_kernel");
    cr_assert_gt(lost, 0);
    /* Each immediate is scheduled, polled for, started and ended; the script is not polled for. */
    expect_integer(report, "capture.events", 4 * count + 3 - lost);
    expect_between(get_json_integer(report, "callbacks.name=step.count"), count - lost / 4 - 8,
                   count - lost / 4 + 8);
    cr_assert_lt(get_json_integer(report, "callbacks.name=step.wait_ns.max"), 300 * MS);
    cr_assert_lt(get_json_integer(report, "callbacks.name=step.run_ns.max"), 300 * MS);
}

Test(termination, full_disk_is_an_error_and_the_command_finishes)
{
    struct command_result result =
        run_command(LOOPSCOPE " record -o /dev/full -- " PROGRAM("chain") " tick 1000");
    expect_substring(expect_status(result, 3).err, "No space left");
    cr_assert_str_eq(result.out, "started\nfinished\n");
}
