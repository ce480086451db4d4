/* Each kind of stall, in a small real program, through the real kernel. */
#include "tests/support/fault_injection.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE(stall_e2e);

/* The delayed timer is due 10 ms into the stall, less up to 1 ms of timer rounding. */
static json_t *expect_blocker(struct recording recording, const char *kind, const char *function,
                              const char *marker)
{
    json_t *finding = expect_single_finding(recording.report, kind);
    int64_t blocked_ns = get_reported_value(recording, "blocked");
    expect_frame(get_json_path(finding, "culprit"), function, "blockers.c", marker);
    expect_substring(get_json_string(finding, "culprit.text"), marker);
    expect_string(finding, "callback", function);
    expect_integer(finding, "count", 1);
    cr_assert(json_is_false(get_json_path(finding, "ongoing")));
    expect_close(get_json_integer(finding, "worst_ns"), blocked_ns);
    expect_close(get_json_integer(finding, "delayed.name=delayed_timer.worst_wait_ns"),
                 blocked_ns - 9500 * US);
    return finding;
}

static void expect_sleep(json_t *finding, const char *syscall, const char *object)
{
    expect_string(finding, "syscall", syscall);
    cr_assert_str_eq(get_json_string(finding, "waited_on"), object, "%s",
                     get_json_string(finding, "waited_on"));
}

Test(stall_e2e, computation_is_cpu_time)
{
    struct recording recording = record_case(PROGRAM("blockers") " compute");
    json_t *finding = expect_blocker(recording, "blocking-cpu", "compute", "/* computes */");
    expect_integer(finding, "time.asleep_ns", 0);
    expect_close(get_json_integer(finding, "time.cpu_ns") +
                     get_json_integer(finding, "time.runnable_ns"),
                 get_reported_value(recording, "blocked"));
}

Test(stall_e2e, stall_is_divided_into_cpu_and_sleep_time)
{
    struct recording recording = record_case(PROGRAM("blockers") " both");
    json_t *finding =
        expect_blocker(recording, "blocking-syscall", "compute_and_sleep", "larger part");
    int64_t asleep_ns = get_reported_value(recording, "asleep");
    expect_string(finding, "syscall", "clock_nanosleep");
    expect_substring(get_json_string(finding, "advice"), "set a timer");
    expect_close(get_json_integer(finding, "time.asleep_ns"), asleep_ns);
    expect_close(get_json_integer(finding, "time.cpu_ns"),
                 get_reported_value(recording, "blocked") - asleep_ns);
    expect_close(get_json_integer(finding, "time.runnable_ns"), 0);
    expect_substring(get_json_string(finding, "shares.function=parse.file"), "/blockers.c");
}

Test(stall_e2e, blocking_write_names_the_syscall_and_file)
{
    struct recording recording = record_case(PROGRAM("blockers") " log");
    expect_sleep(expect_blocker(recording, "blocking-syscall", "write_log", "/* logs */"), "write",
                 FORMAT("pipe %s", (char *)defer_free(realpath("app.log", nullptr), free)));
}

Test(stall_e2e, full_pipe_is_named_by_its_descriptor)
{
    struct recording recording = record_case(PROGRAM("blockers") " pipe");
    expect_sleep(expect_blocker(recording, "blocking-syscall", "fill_pipe", "/* fills */"), "write",
                 FORMAT("pipe (descriptor %ld)", get_reported_value(recording, "fd")));
}

Test(stall_e2e, blocking_read_names_its_peer)
{
    struct recording recording = record_case(PROGRAM("blockers") " socket");
    expect_sleep(expect_blocker(recording, "blocking-syscall", "query_database", "/* queries */"),
                 "read", FORMAT("socket to 127.0.0.1:%ld", get_reported_value(recording, "port")));
}

Test(stall_e2e, child_process_is_named)
{
    expect_sleep(expect_blocker(record_case(PROGRAM("blockers") " system"), "blocking-syscall",
                                "run_shell", "/* shells out */"),
                 "wait4", "child process sleep");
    expect_sleep(expect_blocker(record_case(PROGRAM("blockers") " waitpid"), "blocking-syscall",
                                "wait_for_child", "/* reaps */"),
                 "wait4", "child process sleep");
    json_t *finding = expect_blocker(record_case(PROGRAM("blockers") " popen"), "blocking-syscall",
                                     "read_command", "/* reads its output */");
    expect_string(finding, "syscall", "read");
    cr_assert(g_str_has_prefix(get_json_string(finding, "waited_on"), "pipe"));
}

Test(stall_e2e, lock_wait_names_the_releasing_thread)
{
    struct recording recording = record_case(PROGRAM("blockers") " mutex");
    json_t *finding = expect_blocker(recording, "lock-wait", "lock_table", "/* locks */");
    expect_string(finding, "woken_by.name", "compactor");
    expect_integer(finding, "woken_by.tid", get_reported_value(recording, "holder"));

    finding = expect_blocker(record_case(PROGRAM("blockers") " flock"), "lock-wait", "lock_file",
                             "/* takes the file */");
    expect_string(finding, "woken_by.name", "backup");
    expect_substring(get_json_string(finding, "waited_on"), "/data.db");
}

static json_t *launch_hang(const char *name, const char *kind)
{
    expect_status(
        run_command(LOOPSCOPE " record -o t -- " PROGRAM("hangs") " %s with-timeout", name),
        128 + SIGALRM);
    json_t *finding = get_finding_by_kind(get_json_report("t"), kind);
    cr_assert(json_is_true(get_json_path(finding, "ongoing")));
    return finding;
}

static json_t *attach_to_hang(const char *name, const char *kind)
{
    struct child *target = spawn_command(PROGRAM("hangs") " %s", name);
    pid_t pid = read_pid(target);
    run_ok("chrt --other -p 0 %d", pid); /* or it can starve the tracer */
    run_ok(LOOPSCOPE " record -o t -p %d -d 0.2", pid);
    kill(pid, SIGKILL);
    json_t *report = get_json_report("t");
    json_t *finding = get_finding_by_kind(report, kind);
    cr_assert(json_is_true(get_json_path(finding, "ongoing")));
    expect_integer(report, "loops.0.polling_ns", 0);
    cr_assert_geq(get_json_integer(report, "loops.0.busy_ns"), (int64_t)(200 * MS));
    return finding;
}

Test(stall_e2e, endless_backtracking_is_ongoing_in_its_caller)
{
    json_t *finding = launch_hang("pattern", "blocking-cpu");
    expect_frame(get_json_path(finding, "culprit"), "validate_name", "hangs.c", "/* backtracks */");
    expect_close(get_json_integer(finding, "delayed.name=heartbeat.worst_wait_ns"),
                 get_json_integer(finding, "worst_ns") - 44500 * US);

    finding = attach_to_hang("pattern", "blocking-cpu");
    expect_frame(get_json_path(finding, "culprit"), "validate_name", "hangs.c", "/* backtracks */");
    expect_string(finding, "callback", "on_request");
}

Test(stall_e2e, deadlock_is_ongoing)
{
    expect_frame(get_json_path(launch_hang("deadlock", "lock-wait"), "culprit"), "on_deadlock",
                 "hangs.c", "/* again */");
    json_t *finding = attach_to_hang("deadlock", "lock-wait");
    expect_frame(get_json_path(finding, "culprit"), "on_deadlock", "hangs.c", "/* again */");
    cr_assert(json_is_null(get_json_path(finding, "woken_by")));
    expect_close(get_json_integer(finding, "time.asleep_ns"),
                 get_json_integer(finding, "worst_ns"));
}

Test(stall_e2e, flood_reports_its_count_origin_and_delayed_calls)
{
    json_t *finding =
        expect_single_finding(record_case(PROGRAM("many_calls") " flood").report, "queue-flood");
    expect_frame(get_json_path(finding, "culprit"), "process_next_item", "many_calls.c",
                 "/* refills */");
    expect_integer(finding, "calls", 3000);
    cr_assert_eq(get_json_length(finding, "delayed"), 1);
    expect_close(get_json_integer(finding, "delayed.name=delayed_timer.worst_wait_ns"),
                 get_json_integer(finding, "worst_ns") - 9500 * US);
}

Test(stall_e2e, endless_flood_is_ongoing)
{
    expect_frame(get_json_path(launch_hang("flood", "queue-flood"), "culprit"), "refill", "hangs.c",
                 "never ends");
    expect_frame(get_json_path(attach_to_hang("flood", "queue-flood"), "culprit"), "refill",
                 "hangs.c", "never ends");
}

Test(stall_e2e, many_short_calls_overload_a_phase)
{
    json_t *finding = expect_single_finding(record_case(PROGRAM("many_calls") " overload").report,
                                            "phase-overload");
    expect_string(finding, "culprit.function", "expire_session");
    expect_string(finding, "phase", "check");
    expect_between(get_json_integer(finding, "calls"), 300, 301); /* plus the main script */
    cr_assert_geq(get_json_integer(finding, "delayed.name=delayed_timer.worst_wait_ns"),
                  (int64_t)(49 * MS));
}

Test(stall_e2e, pool_saturation_names_the_running_jobs)
{
    json_t *report = record_case(PROGRAM("many_calls") " saturate").report;
    json_t *finding = expect_single_finding(report, "pool-saturation");
    json_t *read = get_json_path(report, "callbacks.name=on_file");
    json_t *slow = get_json_path(report, "callbacks.name=on_resolved");
    expect_string(finding, "culprit.function", "resolve");
    expect_integer(report, "loops.0.stalls", 0);
    expect_between(get_json_integer(finding, "delayed.name=on_file.worst_wait_ns"), 115 * MS,
                   140 * MS);
    expect_integer(read, "pool_queued_ns.max", get_json_integer(finding, "worst_ns"));
    expect_between(get_json_integer(read, "pool_work_ns.max"), 1, 19 * MS);
    expect_between(get_json_integer(read, "wait_ns.max"), 0, 19 * MS);
    expect_between(get_json_integer(slow, "pool_queued_ns.max"), 0, 19 * MS);
    expect_between(get_json_integer(slow, "pool_work_ns.max"), 120 * MS, 140 * MS);
}

Test(stall_e2e, endless_jobs_saturate_the_pool)
{
    json_t *finding = launch_hang("jobs", "pool-saturation");
    expect_string(finding, "culprit.function", "hang");
    expect_integer(finding, "delayed.name=on_empty_job_done.worst_wait_ns",
                   get_json_integer(finding, "worst_ns"));
}

static void expect_no_cause(json_t *finding)
{
    cr_assert(json_is_null(get_json_path(finding, "culprit")) &&
              json_is_null(get_json_path(finding, "callback")));
    expect_substring(get_json_string(finding, "advice"), "no code is at fault");
}

static void remove_directory(void *path)
{
    rmdir(path);
}

/* Creates a cgroup with a CPU quota of 10 ms per 100 ms, and returns its path. */
static const char *create_throttled_cgroup(void)
{
    bool is_v1 = access("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", F_OK) == 0;
    const char *path = FORMAT("/sys/fs/cgroup%s/loopscope-test-%d", is_v1 ? "/cpu" : "", getpid());
    if (mkdir(path, 0755) != 0)
        cr_skip_test("cannot make a cgroup");
    defer_free((void *)path, remove_directory);
    if (run_command("echo 10000 >%s/%s", path, is_v1 ? "cpu.cfs_quota_us" : "cpu.max").status != 0)
        cr_skip_test("cgroups have no CPU controller here");
    return path;
}

Test(stall_e2e, cpu_quota_is_not_attributed_to_code)
{
    json_t *report = record_and_report(
        "sh -c 'echo $$ >%s/cgroup.procs && exec " PROGRAM("many_calls") " light'",
        create_throttled_cgroup());
    json_t *finding = expect_single_finding(report, "cpu-starved");
    expect_no_cause(finding);
    expect_substring(get_json_string(finding, "summary"), "quota");
    cr_assert_geq(get_json_integer(finding, "time.throttled_ns"), (int64_t)(100 * MS));
    cr_assert_geq(get_json_integer(finding, "delayed.name=serve.worst_wait_ns"),
                  (int64_t)(30 * MS));
}

static struct recording record_with_contender(const char *command)
{
    if (run_command("chrt --fifo 2 true").status != 0)
        cr_skip_test("the contender needs SCHED_FIFO");
    return record_case(command);
}

Test(stall_e2e, contention_starves_an_idle_loop)
{
    json_t *report = record_with_contender(PROGRAM("blockers") " contended-idle").report;
    json_t *finding = expect_single_finding(report, "cpu-starved");
    expect_no_cause(finding);
    expect_integer(finding, "time.throttled_ns", 0);
    expect_between(get_json_integer(finding, "worst_ns"), 60 * MS, 100 * MS);
}

Test(stall_e2e, contention_and_slow_callback_are_separate_findings)
{
    struct recording recording = record_with_contender(PROGRAM("blockers") " contended-busy");
    json_t *starved = get_finding_by_kind(recording.report, "cpu-starved");
    json_t *slow = get_finding_by_kind(recording.report, "blocking-cpu");
    expect_no_cause(starved);
    expect_close(get_json_integer(starved, "time.runnable_ns"),
                 get_reported_value(recording, "preempted"));
    expect_close(get_json_integer(slow, "worst_ns"),
                 get_reported_value(recording, "blocked") -
                     get_reported_value(recording, "preempted"));
    expect_frame(get_json_path(slow, "culprit"), "compute_with_contender", "blockers.c",
                 "shares the CPU");
}

static json_t *expect_timeout_race(json_t *report, const char *reply)
{
    json_t *finding = get_finding_by_kind(report, "timeout-overtook-reply");
    expect_string(finding, "callback", "on_timeout");
    expect_string(finding, "reply.held_up_by", "render");
    expect_string(finding, "culprit.function", "render");
    expect_string(finding, "delayed.0.name", reply);
    cr_assert_geq(get_json_integer(finding, "reply.closed_ns") -
                      get_json_integer(finding, "reply.deadline_ns"),
                  (int64_t)(59 * MS));
    return get_json_path(finding, "reply");
}

Test(stall_e2e, timeout_races_with_a_connection)
{
    json_t *reply =
        expect_timeout_race(record_case(PROGRAM("timeouts") " connect").report, "on_connect");
    expect_close(get_json_integer(reply, "deadline_ns") - get_json_integer(reply, "ready_ns"),
                 39500 * US);
}

Test(stall_e2e, timeout_races_with_a_reply)
{
    struct recording recording = record_case(PROGRAM("timeouts") " read");
    json_t *reply = expect_timeout_race(recording.report, "on_reply");
    expect_close(get_json_integer(reply, "ready_ns"), get_reported_value(recording, "replied"));
}

Test(stall_e2e, reply_after_the_deadline_is_not_a_race)
{
    expect_single_finding(record_case(PROGRAM("timeouts") " late").report, "blocking-syscall");
    expect_no_finding(record_case(PROGRAM("timeouts") " silent").report);
}
