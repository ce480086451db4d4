/* `check` on real programs: with eBPF, and in-process as an unprivileged user. */
#include "tests/support/check_support.h"
#include "tests/support/nodes.h"

#include <signal.h>

#define FOR_EACH_USER(user) for (const char *const *user = users; *user; user++)

static const char *const users[] = {"", AS_NOBODY, nullptr};

/* Copies the programs, because other users may have no access to the build directory. */
static void stage_programs(void)
{
    set_up_test();
    run_ok("cp -r " LOOPSCOPE " " PLAIN_BUILD_DIR "/node " PROGRAM("check_cases") " " PROGRAM(
        "chain") " " SOURCE_DIR "/tests/programs/node/check_cases.js .");
    run_ok("chmod -R a+rX .");
}

TestSuite(check, .init = stage_programs, .fini = tear_down_test, .timeout = 120);

static const char *run_check_as(const char *user, int status, const char *arguments)
{
    return expect_status(run_command("%s./loopscope check %s", user, arguments), status).out;
}

/* Copies the first binary of TEST_NODES, which needs no adjacent library, to ./nodejs. */
static void stage_node(void)
{
    run_ok("install -m 755 %s nodejs", list_nodes()[0]);
}

Test(check, healthy_program_passes_and_each_block_fails)
{
    FOR_EACH_USER (user) {
        expect_substring(run_check_as(*user, 0, "-- ./check_cases healthy"), "passed");
        run_check_as(*user, 0, "-- ./check_cases execs");
        expect_substring(run_check_as(*user, 1, "-- ./check_cases sleeps"), "blocking-syscall");
        expect_substring(run_check_as(*user, 1, "-- ./check_cases computes"), "blocking-cpu");
        expect_substring(run_check_as(*user, 1, "-- ./check_cases exits"),
                         "exits blocked the loop for at least");
        expect_substring(run_check_as(*user, 1, "-- ./check_cases forks"), "on 2 loops");
        expect_substring(
            run_check_as(*user, 1,
                         "-- sh -c './check_cases hangs | (read pid; sleep 0.3; kill -9 $pid)'"),
            "hangs blocked the loop for at least");
        expect_substring(run_check_as(*user, 1, "-- sh -c './check_cases sleeps &'"),
                         "sleeps blocked");
    }
}

Test(check, failed_command_and_missing_loop_fail_and_leave_no_file)
{
    run_ok("mkdir -m 777 tmp");
    g_setenv("TMPDIR", "tmp", true);
    const char *files = run_ok("ls -R").out;
    FOR_EACH_USER (user) {
        expect_substring(run_check_as(*user, 3, "-- true"), "saw no event loop");
        expect_substring(run_check_as(*user, 4, "-- false"), "the command failed with status 1");
        expect_substring(run_check_as(*user, 4, "-- sh -c './check_cases sleeps; exit 7'"),
                         "sleeps blocked");
        run_check_as(*user, 2, "-- ./missing");
    }
    cr_assert_str_eq(run_ok("ls -R").out, files);
}

Test(check, interrupted_run_is_inconclusive)
{
    struct child *check =
        spawn_command("./loopscope check -- sh -c './chain tick 5 >&2; trap exit TERM; "
                      "echo; while sleep 0.01; do :; done'");
    read_line(check);
    kill(check->pid, SIGTERM);
    expect_substring(expect_status(wait_for_exit(check), 3).out, "interrupted");
}

Test(check, in_process_trace_has_every_call_and_lists_its_limits)
{
    struct command_result result = run_ok(AS_NOBODY "./loopscope run -o t -- ./chain tick 2000000");
    expect_substring(result.out, "started\nfinished\n");
    expect_substring(result.out, "no native stacks, system calls or socket arrival times");
    json_t *report = get_json_report("t");
    expect_string(report, "capture.source", "in-process");
    expect_integer(report, "capture.lost", 0);
    expect_integer(report, "callbacks.name=step.count", 2000000);
    expect_substring(get_json_string(report, "callbacks.name=step.location"), "chain.c:");
    expect_substring(
        expect_status(run_command(AS_NOBODY "./loopscope record -p %d", getpid()), 3).err, "sudo");
}

Test(check, in_process_target_outlives_its_tracer)
{
    struct child *tracer =
        spawn_command(AS_NOBODY "./loopscope record -o t -- ./chain tick 30000000");
    cr_assert_str_eq(read_line(tracer), "started\n");
    wait_for_events(wait_for_child(tracer->pid, 0));
    kill(tracer->pid, SIGKILL);
    cr_assert_str_eq(expect_status(wait_for_exit(tracer), 128 + SIGKILL).out, "finished\n");
    run_check(3, "t");
}

Test(check, three_capabilities_give_an_unprivileged_user_stacks)
{
    const char *caps = "+bpf,+perfmon,+checkpoint_restore";
    const char *user = FORMAT(AS_NOBODY "--inh-caps %s --ambient-caps %s ", caps, caps);
    const char *out = run_check_as(user, 1, "-- ./check_cases sleeps");
    expect_substring(out, "asleep in clock_nanosleep");
    expect_no_substring(out, "in-process");
}

Test(check, in_process_node_blocks_are_named)
{
    static const char *const cases[][2] = {
        {"reads", "called from onStat"},  {"awaits", "called from awaits"},
        {"serves", "called from onData"}, {"exits", "called from exits"},
        {"spawns", "on 2 loops"},         {"works", "on 2 loops"},
    };
    stage_node();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_substring(
            run_check_as(AS_NOBODY, 1, FORMAT("-- ./nodejs check_cases.js %s", cases[i][0])),
            cases[i][1]);
    /* An upper bound on a wait can show that a budget holds, but not that it fails. */
    run_check_as(AS_NOBODY, 0, "--max-wait io=1s -- ./nodejs check_cases.js healthy");
    run_check_as(AS_NOBODY, 3,
                 "--max-block 1s --max-wait io=20ms -- ./nodejs check_cases.js serves");
}

/* Root without capabilities, as in a container, can read each binary without a copy. */
Test(check, in_process_supports_each_node_version_and_preserves_output)
{
    const char *user = "setpriv --bounding-set -bpf,-perfmon,-sys_admin ";
    FOR_EACH_NODE (node) {
        const char *out = run_check_as(user, 1, FORMAT("-- %s check_cases.js reads", *node));
        expect_substring(out, FORMAT("check_cases.js:%d: error: sleep blocked",
                                     find_marker_line("tests/programs/node/check_cases.js",
                                                      "// waits on a futex")));
        expect_substring(out, "in-process");
        const char *script = SOURCE_DIR "/tests/programs/node/behaviour.js";
        cr_assert_str_eq(run_command("%s./loopscope record -o t -- %s %s", user, *node, script).out,
                         run_command("%s %s", *node, script).out);
    }
}

Test(check, package_manager_is_ignored)
{
    stage_node();
    run_ok("mkdir -p node_modules/npm/bin");
    run_ok("cp check_cases.js node_modules/npm/bin/npm-cli.js");
    run_check_as(
        "", 0, "-- sh -c './nodejs node_modules/npm/bin/npm-cli.js sleeps; ./check_cases healthy'");
    run_check_as("", 3, "-- ./nodejs node_modules/npm/bin/npm-cli.js healthy");
}

Test(check, cpu_contention_changes_no_verdict)
{
    stage_node();
    for (int i = 0; i < 4; i++)
        spawn_command("taskset -c 0 sh -c 'while :; do :; done'");
    FOR_EACH_USER (user) {
        expect_substring(
            run_check_as(*user, 0, "--max-wait 50ms -- taskset -c 0 ./check_cases healthy"),
            "Not held against the code");
        run_check_as(*user, 1, "-- taskset -c 0 ./check_cases computes");
        run_check_as(*user, 0, "-- taskset -c 0 ./nodejs check_cases.js healthy");
        run_check_as(*user, 1, "-- taskset -c 0 ./nodejs check_cases.js sleeps");
    }
}
