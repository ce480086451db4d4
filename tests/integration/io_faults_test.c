/* Full disks, closed or unread pipes, removed files, and reused pids. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE(io_faults);

#define PERIODIC PROGRAM("periodic")
#define FIXTURE SOURCE_DIR "/tests/traces/format-1/runtime.trace"

static void unmount(void *path)
{
    umount2(path, MNT_DETACH);
}

static void expect_old_files_only(void)
{
    cr_assert_str_eq(run_ok("sh -c 'cat disk/*; ls disk'").out, "old\nold\nold\na\nb\nc\n");
}

Test(io_faults, full_disk_preserves_files_and_leaves_no_temporary_file)
{
    static const struct {
        const char *command;
        int status;
    } cases[] = {
        {LOOPSCOPE " record -o disk/a -- " PROGRAM("chain") " tick 99999", 3},
        {LOOPSCOPE " record -o disk/new -- " PROGRAM("chain") " tick 99999", 3},
        {WITHOUT_EBPF LOOPSCOPE " record -o disk/a -- " PROGRAM("chain") " tick 99999", 3},
        {LOOPSCOPE " run -o disk/a --html disk/b -- " PROGRAM("chain") " tick 99999", 3},
        {LOOPSCOPE " run -o t --html disk/b -- " PROGRAM("chain") " tick 9", 2},
        {LOOPSCOPE " check -o disk/a -- " PROGRAM("chain") " tick 99999", 3},
        {LOOPSCOPE " check --sarif disk/a --markdown disk/b " FIXTURE, 2},
        {LOOPSCOPE " report --folded disk/a --perfetto disk/new --html disk/c " FIXTURE, 2},
    };
    cr_assert(mkdir("disk", 0700) == 0 && unshare(CLONE_NEWNS) == 0 &&
              mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
              mount("none", "disk", "tmpfs", 0, "nr_blocks=4") == 0);
    defer_free("disk", unmount);
    run_ok("sh -c 'echo old | tee disk/a disk/b >disk/c'");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct command_result result =
            expect_status(run_command("%s", cases[i].command), cases[i].status);
        cr_assert(strstr(result.err, "No space left") || strstr(result.out, "No space left"));
        expect_old_files_only();
    }
    struct child *program = spawn_command(PROGRAM("many_calls") " busy");
    struct command_result result =
        run_command(LOOPSCOPE " record -o disk/a -p %d", read_pid(program));
    expect_substring(expect_status(result, 3).err, "No space left");
    expect_old_files_only();
}

Test(io_faults, file_size_limit_is_an_error)
{
    struct command_result result =
        run_command("prlimit --fsize=9999 " LOOPSCOPE " report --html page " FIXTURE);
    expect_substring(expect_status(result, 2).err, "File too large");
    cr_assert_str_empty(run_ok("ls").out);
}

Test(io_faults, launched_command_does_not_ignore_the_file_size_signal)
{
    const char *script = "ulimit -c 0; " PROGRAM("chain") " tick 1; kill -XFSZ $$";
    expect_status(run_command(LOOPSCOPE " run -- sh -c '%s'", script), 128 + SIGXFSZ);
}

/* The last output is a FIFO with no reader, so the others are written but not yet committed. */
Test(io_faults, killed_report_leaves_no_file)
{
    run_ok("sh -c 'echo old >page; mkfifo pipe'");
    struct child *report =
        spawn_command(LOOPSCOPE " report --html page --perfetto events --folded pipe " FIXTURE);
    wait_for_wait_channel(report->pid, "partner|fifo|pipe");
    kill(report->pid, SIGKILL);
    wait_for_exit(report);
    cr_assert_str_eq(run_ok("sh -c 'cat page; ls'").out, "old\npage\npipe\n");
}

Test(io_faults, trace_is_written_to_a_pipe_and_a_closed_pipe_is_an_error)
{
    run_ok("mkfifo pipe");
    struct child *reader = spawn_command("cat pipe >t");
    run_ok(LOOPSCOPE " record -o pipe -- " PROGRAM("chain") " tick 200000");
    wait_for_exit(reader);
    expect_integer(get_json_report("t"), "callbacks.name=step.count", 200000);

    spawn_command("head -c 1 pipe");
    struct command_result result =
        run_command(LOOPSCOPE " record -o pipe -- " PROGRAM("chain") " tick 2000000");
    expect_substring(expect_status(result, 3).err, "Broken pipe");
    cr_assert_str_eq(result.out, "started\nfinished\n");
}

static struct command_result interrupt_in(struct child *tracer, const char *wait_channel)
{
    wait_for_wait_channel(tracer->pid, wait_channel);
    kill(tracer->pid, SIGINT);
    return wait_for_exit(tracer);
}

Test(io_faults, unread_pipe_does_not_block_sigint)
{
    run_ok("mkfifo pipe");
    struct child *tracer =
        spawn_command(LOOPSCOPE " record -o pipe -- " PROGRAM("chain") " tick 9");
    struct command_result result = interrupt_in(tracer, "poll");
    expect_substring(result.err, "waiting for a reader");
    cr_assert_str_empty(result.out);

    int reader = open("pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    tracer = spawn_command(LOOPSCOPE " record -o pipe -- " PROGRAM("chain") " tick 1000000");
    read_line(tracer);
    read_line(tracer);
    expect_substring(interrupt_in(tracer, "futex").err, "waiting for a reader");
    close(reader);
}

Test(io_faults, closed_standard_streams_do_not_corrupt_output)
{
    run_ok("sh -c 'head -c -3 " FIXTURE " >cut; " LOOPSCOPE " report --perfetto whole cut'");
    run_command(LOOPSCOPE " report --perfetto closed cut <&- >&- 2>&-");
    run_ok("cmp whole closed");

    /* The tracer's first flush prints that there is no loop yet, to a pipe without a reader. */
    run_ok("mkfifo pipe");
    struct child *program =
        spawn_command("sh -c 'echo $$; read line; exec " PROGRAM("chain") " tick 9'");
    struct child *tracer =
        spawn_command(LOOPSCOPE " record -o t -p %d 3<>pipe 2>pipe 3<&-", read_pid(program));
    wait_for_wait_channel(tracer->pid, "poll");
    wait_for_iteration(tracer->pid);
    wait_for_exit(program);
    wait_for_exit(tracer);
    expect_integer(get_json_report("t"), "callbacks.name=step.count", 9);
}

Test(io_faults, concurrent_recordings_cannot_share_a_file)
{
    for (int is_replacing = 0; is_replacing < 2; is_replacing++) {
        struct child *first = spawn_command(LOOPSCOPE " record -o t -- " PERIODIC " runtime");
        read_pid(first);
        struct command_result second =
            run_command(LOOPSCOPE " record -o t -- " PROGRAM("chain") " tick 9");
        expect_substring(expect_status(second, 2).err, "another recording");
        expect_status(wait_for_exit(first), 0);
        expect_string(get_json_report("t"), "loops.0.process", "periodic");
    }
}

Test(io_faults, file_that_replaces_the_trace_is_preserved)
{
    struct command_result result = run_command(
        LOOPSCOPE " record -o t -- sh -c 'rm t; echo own >t; " PROGRAM("chain") " tick 9'");
    expect_substring(expect_status(result, 2).err, "was removed");
    run_ok("mv t first");
    expect_status(run_command(LOOPSCOPE " record -o t -- sh -c 'rm t; echo own >t'"), 3);
    cr_assert_str_eq(run_ok("cat first t").out, "own\nown\n");
}

Test(io_faults, incomplete_recording_replaces_no_file)
{
    run_ok("sh -c 'echo old >t'");
    struct command_result result = run_command(LOOPSCOPE " record -o t -- sh -c '" PROGRAM(
        "chain") " tick 9; " PROGRAM("unknown_version") "'");
    expect_substring(expect_status(result, 3).err, "The rest was recorded in");
    cr_assert_str_eq(run_ok("cat t").out, "old\n");
    expect_integer(get_json_report("t.part-*"), "callbacks.name=step.count", 9);
}

/* A new loop waits 5 s for a stopped tracer, so both capture backends are tested concurrently. */
Test(io_faults, loop_missed_by_a_stopped_tracer_counts_as_lost)
{
    struct child *tracers[2];
    for (int i = 0; i < 2; i++)
        tracers[i] = spawn_command(
            "%s" PLAIN_LOOPSCOPE " check -- sh -c '" PROGRAM(
                "chain") " tick 9; "
                         "kill -STOP $PPID; " PROGRAM("chain") " tick 9; kill -CONT $PPID'",
            i ? WITHOUT_EBPF : "");
    for (int i = 0; i < 2; i++)
        expect_substring(expect_status(wait_for_exit(tracers[i]), 3).out, "lost");
}

Test(io_faults, process_that_reuses_the_target_pid_is_not_recorded)
{
    run_ok("unshare --pid --fork --kill-child --mount-proc " SOURCE_DIR
           "/tests/integration/reuse-pid.sh " PLAIN_BUILD_DIR);
    json_t *report = get_json_report("t");
    cr_assert_eq(get_json_length(report, "loops"), 1);
    expect_string(report, "loops.0.kind", "epoll");
    cr_assert_null(strstr(defer_free(json_dumps(report, 0), free), "periodic"));
}

Test(io_faults, dropped_polls_are_a_gap_and_no_stall)
{
    const char *summary = run_ok(PLAIN_LOOPSCOPE " record -o t -- " PROGRAM("ring_overflow")).err;
    expect_substring(summary, strstr(run_ok(PLAIN_LOOPSCOPE " report t").out, "   Lost events: "));
    json_t *report = get_json_report("t");
    int64_t length_ns = get_json_integer(report, "capture.ended_ns") -
                        get_json_integer(report, "capture.started_ns");
    cr_assert_gt(get_json_integer(report, "capture.lost"), 200);
    cr_assert_leq(get_json_integer(report, "loops.0.busy_ns") +
                      get_json_integer(report, "loops.0.polling_ns"),
                  length_ns - (int64_t)(200 * MS));
}
