/* Attaching to a running process. */
#include "tests/support/watch_process.h"

#include <signal.h>

SUITE(attach);

static json_t *stop_tracer(struct child *tracer, const char *trace)
{
    kill(tracer->pid, SIGINT);
    expect_status(wait_for_exit(tracer), 0);
    return get_json_report(trace);
}

static void expect_one_block(json_t *report)
{
    json_t *finding = get_json_path(report, "findings.callback=on_input");
    expect_integer(finding, "count", 1);
    expect_between(get_json_integer(finding, "worst_ns"), 100 * MS, 200 * MS);
    expect_between(get_json_integer(finding, "delayed.name=heartbeat.worst_wait_ns"), 89 * MS,
                   200 * MS);
    expect_integer(report, "capture.lost", 0);
}

Test(attach, recording_contains_only_its_own_time_range)
{
    struct child *service = spawn_command(PROGRAM("service"));
    pid_t pid = read_pid(service);
    for (int iteration = 0; iteration < 2; iteration++) {
        stall_service(service);
        uint64_t before_ns = clock_now_ns();
        struct child *tracer = attach_tracer(pid, "t");
        stall_service(service);
        json_t *report = stop_tracer(tracer, "t");
        expect_one_block(report);
        cr_assert_geq(get_json_integer(report, "capture.started_ns"), (int64_t)before_ns);
        cr_assert(json_is_null(get_json_path(get_json_calls("t"), "name=heartbeat.scheduled_ns")));
    }
    expect_status(wait_for_exit(service), 0);
}

Test(attach, concurrent_tracers_each_record_all_events)
{
    struct child *service = spawn_command(PROGRAM("service"));
    pid_t pid = read_pid(service);
    struct child *first = attach_tracer(pid, "first");
    struct child *second = attach_tracer(pid, "second");
    stall_service(service);
    expect_one_block(stop_tracer(first, "first"));
    expect_one_block(stop_tracer(second, "second"));
}

Test(attach, recording_ends_when_the_target_exits)
{
    struct child *service = spawn_command(PROGRAM("service"));
    struct child *tracer = attach_tracer(read_pid(service), "t");
    stall_service(service);
    kill(service->pid, SIGKILL);
    expect_status(wait_for_exit(tracer), 0);
    expect_one_block(get_json_report("t"));
}

Test(attach, idle_loop_in_a_child_process_is_found)
{
    struct child *parent = spawn_command("sh -c '" PROGRAM("termination") " idle; true'");
    pid_t pid = read_pid(parent);
    run_ok(LOOPSCOPE " record -o t -p %d -d 0.3", parent->pid);
    json_t *report = get_json_report("t");
    expect_integer(report, "loops.0.pid", pid);
    expect_between(get_json_integer(report, "loops.0.polling_ns"), 290 * MS, 1000 * MS);
    cr_assert_eq(get_json_length(report, "findings"), 0);
}

Test(attach, program_started_after_the_attach_is_fully_traced)
{
    struct child *shell = spawn_command("sh -c 'read line; " PROGRAM("chain") " tick 5000; true'");
    struct child *tracer = spawn_command(LOOPSCOPE " record -o t -p %d", shell->pid);
    wait_until("grep -q 'no loop yet' %s", tracer->err_path);
    wait_for_exit(shell);
    expect_status(wait_for_exit(tracer), 0);
    expect_integer(get_json_report("t"), "callbacks.name=step.count", 5000);
}

Test(attach, busy_loop_is_attached_and_detached_without_loss)
{
    struct child *chain = spawn_command(PROGRAM("chain") " immediate 1000000000");
    read_line(chain);
    run_ok(PLAIN_LOOPSCOPE " record -o t -p %d -d 200ms", chain->pid);
    json_t *report = get_json_report("t");
    expect_integer(report, "capture.lost", 0);
    cr_assert_gt(get_json_integer(report, "callbacks.name=step.count"), 10000);
    cr_assert_leq(get_json_integer(report, "callbacks.name=step.unknown_waits"), 1);
}

Test(attach, documented_bpftrace_command_works)
{
    struct child *service = spawn_command(PROGRAM("service"));
    pid_t pid = read_pid(service);
    run_ok("sed -n '/^sudo bpftrace/,/^```/p' " SOURCE_DIR
           "/docs/probes.md | sed '/^```/,$d; s/^sudo/exec/' >line");
    struct child *bpftrace =
        spawn_command("env PID=%d PROGRAM=" PROGRAM("service") " sh line", pid);
    expect_substring(read_line(bpftrace), "Attaching");
    wait_for_wait_channel(bpftrace->pid, "poll");
    stall_service(service);
    kill(bpftrace->pid, SIGINT);
    const char *out = expect_status(wait_for_exit(bpftrace), 0).out;
    expect_substring(out, "@wait_us[timers]");
    expect_substring(out, "[64K, 128K)");
}

Test(attach, progress_is_printed_only_on_a_terminal)
{
    pid_t pid = read_pid(spawn_command(PROGRAM("service")));
    expect_substring(
        run_ok("script -qec '" LOOPSCOPE " record -o t -p %d -d 0.7' /dev/null", pid).out,
        "Recording for");
    cr_assert(!strstr(run_ok(LOOPSCOPE " record -o t -p %d -d 0.7", pid).err, "Recording for"));
}

Test(attach, missing_process_is_a_usage_error)
{
    struct command_result result = expect_status(run_command(LOOPSCOPE " run -p 4194305"), 2);
    expect_substring(result.err, "No such process");
    cr_assert_str_empty(result.out);
    cr_assert_str_empty(run_ok("ls").out);
}
