/* Recording a command, through the real kernel. */
#include "tests/support/fault_injection.h"

#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

SUITE(launch);

Test(launch, run_reports_calls_delayed_by_the_main_script)
{
    struct command_result result = run_ok(LOOPSCOPE " run -- " BUILD_DIR "/examples/two-queues");
    cr_assert(g_str_has_prefix(result.out, run_ok(EXAMPLE("two-queues")).out));
    expect_substring(result.out, "timer print_hello (");
    expect_substring(result.out,
                     "Report: loopscope.html   Trace: loopscope.trace   Lost events: 0");
    run_ok("grep -q print_hello loopscope.html");

    json_t *report = get_json_report("loopscope.trace");
    int64_t script_ns = get_json_integer(report, "callbacks.name=script.run_ns.max");
    expect_string(report, "capture.source", "ebpf");
    expect_string(report, "findings.0.callback", "script");
    expect_between(script_ns, 500 * MS, 600 * MS);
    expect_between(get_json_integer(report, "findings.0.delayed.name=print_hello.worst_wait_ns") +
                       get_starved_ns(report),
                   498 * MS, script_ns);
    expect_between(get_json_integer(report, "findings.0.delayed.name=use_file.worst_wait_ns") +
                       get_starved_ns(report),
                   400 * MS, script_ns);
}

Test(launch, every_call_has_its_parent_and_ordered_timestamps)
{
    uint64_t before_ns = clock_now_ns();
    json_t *report = record_and_report(BUILD_DIR "/tests/programs/chain tick 10000");
    json_t *calls = get_json_calls("t");
    expect_integer(report, "capture.events", 3 * 10001);
    cr_assert_eq(json_array_size(calls), 10001);
    expect_between(get_json_integer(calls, "0.started_ns"), before_ns, clock_now_ns());
    for (size_t i = 1; i < json_array_size(calls); i++) {
        json_t *parent = json_array_get(calls, i - 1);
        json_t *call = json_array_get(calls, i);
        cr_assert(get_json_integer(call, "parent") == get_json_integer(parent, "id") &&
                  get_json_integer(parent, "started_ns") <=
                      get_json_integer(call, "scheduled_ns") &&
                  get_json_integer(call, "scheduled_ns") <= get_json_integer(parent, "ended_ns") &&
                  get_json_integer(parent, "ended_ns") <= get_json_integer(call, "started_ns"));
    }
}

Test(launch, millions_of_calls_take_under_8_bytes_each)
{
    struct stat file;
    expect_integer(record_and_report(PROGRAM("chain") " tick 1500000"), "callbacks.name=step.count",
                   1500000);
    cr_assert(stat("t", &file) == 0 && file.st_size < 8L * 1500000);
}

Test(launch, callbacks_have_definition_and_scheduling_lines_in_each_build)
{
    static const char *const builds[] = {"cc -O2 -g", "cc -O0 -g -no-pie",
                                         CLANG " -std=gnu23 -O2 -g", "cc -O3 -gdwarf-4 -flto"};
    g_autofree char *location =
        g_strdup_printf(SOURCE_DIR "/tests/programs/chain.c:%d",
                        find_marker_line("tests/programs/chain.c", "defined here"));
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        compile_program(builds[i], SOURCE_DIR "/tests/programs/chain.c", "chain");
        json_t *step = get_json_path(record_and_report("./chain tick 10"), "callbacks.name=step");
        expect_string(step, "location", location);
        expect_string(step, "scheduled_from.0.function", "schedule_step");
        expect_integer(step, "scheduled_from.0.line",
                       find_marker_line("tests/programs/chain.c", "scheduled here"));
        expect_integer(step, "scheduled_from.0.count", 10);
    }
}

Test(launch, callback_without_symbols_is_module_and_offset)
{
    compile_program("cc -O2", SOURCE_DIR "/tests/programs/chain.c", "bare");
    expect_integer(record_and_report("./bare tick 10"), "callbacks.name=step.count", 10);
    const char *address =
        run_ok("nm bare | sed -n 's/^0*\\(.*\\) t step$/\\1/p' | tr -d '\\n'").out;
    g_autofree char *path = g_strdup_printf("callbacks.name=bare+0x%s.count", address);
    run_ok("strip bare");
    expect_integer(record_and_report("./bare tick 10"), path, 10);
}

Test(launch, dlopened_library_is_symbolized_while_recording)
{
    run_ok("echo 'void plugin_callback(void *loop, void *arg) {}' >plugin.c");
    run_ok("cc -g -shared -fPIC plugin.c -o plugin.so");
    record_and_report("sh -c '" PROGRAM("plugin_host") " ./plugin.so; rm plugin.so plugin.c'");
    expect_substring(
        get_json_string(get_json_report("t"), "callbacks.name=plugin_callback.location"),
        "/plugin.c:1");
}

Test(launch, wrappers_and_namespaces_lose_no_initial_event)
{
    static const char *const wrappers[] = {
        "env -i",
        "sh -c '\"$0\" \"$@\"; true'",
        "setsid -w",
        "unshare --pid --fork --mount-proc",
        "unshare --net --mount",
        "unshare --time --monotonic 5000 --fork",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        uint64_t before_ns = clock_now_ns();
        json_t *report = record_and_report("%s " PROGRAM("chain") " immediate 5000", wrappers[i]);
        expect_integer(report, "callbacks.name=schedule_step.count", 1);
        expect_integer(report, "callbacks.name=step.count", 5000);
        expect_integer(report, "loops.0.tid", get_json_integer(report, "loops.0.pid"));
        expect_between(get_json_integer(report, "capture.started_ns"), before_ns, clock_now_ns());
    }
}

Test(launch, tracer_works_in_a_pid_namespace)
{
    run_ok("unshare --pid --fork --mount-proc " LOOPSCOPE
           " record -o t -- " PROGRAM("process_tree") " threads");
    expect_integer(get_json_report("t"), "callbacks.name=counted.count", 12000);
}

Test(launch, non_tsc_clocksource_selects_the_monotonic_clock)
{
    run_ok("echo kvm-clock >source");
    json_t *report =
        record_and_report("unshare --mount sh -c 'mount --bind source "
                          "/sys/devices/system/clocksource/clocksource0/current_clocksource && "
                          "exec " PROGRAM("chain") " immediate 20000'");
    expect_integer(report, "callbacks.name=step.count", 20000);
    /* Nanoseconds read as cycles would make the waits, which span the polls, come out too short. */
    int64_t wait_ns = get_json_integer(report, "callbacks.name=step.wait_ns.p50");
    int64_t baseline_ns = get_json_integer(record_and_report(PROGRAM("chain") " immediate 20000"),
                                           "callbacks.name=step.wait_ns.p50");
    cr_assert_gt(wait_ns, baseline_ns / 2);
}

Test(launch, threads_and_forks_are_traced)
{
    static const char *const modes[] = {"threads", "sequential", "forks", "forks-in-callback",
                                        "daemon"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        json_t *report = record_and_report(PROGRAM("process_tree") " %s", modes[i]);
        expect_integer(report, "callbacks.name=counted.count", 12000);
        cr_assert_eq(get_json_length(report, "loops"), g_str_equal(modes[i], "daemon") ? 5 : 4);
    }
}

Test(launch, many_short_programs_are_all_traced)
{
    json_t *report =
        record_and_report("sh -c 'for i in $(seq 100); do " PROGRAM("chain") " tick 3000; done'");
    cr_assert_eq(get_json_length(report, "loops"), 100);
    expect_integer(report, "callbacks.name=step.count", 300000);
}

/* Makes BPF_LINK_CREATE fail with EINVAL, as on a kernel without multi-uprobe links. */
static void disable_link_creation(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bpf, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, BPF_LINK_CREATE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {G_N_ELEMENTS(filter), filter};
    cr_assert_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

Test(launch, older_kernels_attach_through_a_perf_event)
{
    disable_link_creation();
    expect_integer(record_and_report(PROGRAM("process_tree") " threads"),
                   "callbacks.name=counted.count", 12000);
    expect_integer(record_and_report(PROGRAM("process_tree") " forks-in-callback"),
                   "callbacks.name=counted.count", 12000);
}

Test(launch, direct_libuv_callbacks_count_as_busy_time)
{
    json_t *report = record_and_report(PROGRAM("libuv_handles"));
    expect_integer(report, "loops.0.stalls", 2);
    expect_between(get_json_integer(report, "loops.0.busy_ns"), 117 * MS, 170 * MS);
}

Test(launch, command_inherits_an_unchanged_environment)
{
    const char *command =
        "sh -c 'env -u NODE_OPTIONS | sort; ls /proc/self/fd; grep -E \"^Sig[BI]\" "
        "/proc/self/status; "
        "ulimit -a; nice; cat; " PROGRAM("chain") " tick 1' </etc/passwd";
    cr_assert_str_eq(run_ok(LOOPSCOPE " record -o t -- %s", command).out,
                     run_ok("%s", command).out);
}

Test(launch, other_processes_of_the_same_binary_are_not_traced)
{
    struct child *untraced = spawn_command(PROGRAM("service"));
    pid_t pid = read_pid(untraced);
    struct child *tracer = spawn_command(LOOPSCOPE " record -o t -- " PROGRAM("service"));
    pid_t target = read_pid(tracer);
    wait_for_events(target);
    wait_for_iteration(pid);
    cr_assert_not(is_emitting_events(pid));
    expect_status(wait_for_exit(tracer), 0);
    cr_assert_eq(get_json_length(get_json_report("t"), "loops"), 1);
    expect_integer(get_json_report("t"), "loops.0.pid", target);
}

Test(launch, program_without_a_loop_exits_with_3_and_preserves_files)
{
    run_ok("echo old | tee loopscope.trace loopscope.html");
    expect_substring(expect_status(run_command(LOOPSCOPE " run -- true"), 3).err,
                     "saw no event loop");
    cr_assert_str_eq(run_ok("cat *").out, "old\nold\n");
}

Test(launch, command_options_are_passed_through)
{
    const char *command = "sh -c 'echo \"$@\"; " PROGRAM("chain") " tick 1' sh -o x -- --help";
    expect_substring(run_ok(LOOPSCOPE " record -o t -- %s", command).out, "-o x -- --help\n");
    expect_substring(run_ok(LOOPSCOPE " record -o t %s", command).out, "-o x -- --help\n");
}

Test(launch, finished_loops_release_their_descriptors)
{
    struct child *recorder =
        spawn_command(LOOPSCOPE " record -o t -- " PROGRAM("process_tree") " empty-loops");
    cr_assert_str_eq(read_line(recorder), "done\n");
    wait_until("test -z \"$(find /proc/%d/fd -lname '/memfd:loopscope*')\"", recorder->pid);
    expect_status(wait_for_exit(recorder), 0);
    cr_assert_eq(get_json_length(get_json_report("t"), "loops"), 20);
}
