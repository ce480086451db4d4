#include "tests/support/fault_injection.h"
#include "tests/support/nodes.h"
#include "tests/support/watch_process.h"
#include "tracer/capture/ebpf/uprobe.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE(watch);

#define SYSCALL_STALLS "stalls_total{kind=\"blocking-syscall\"}"

static long count_output_lines(const char *command)
{
    return strtol(run_ok("sh -c '%s | wc -l'", command).out, nullptr, 10);
}

Test(watch, stall_log_line_matches_its_trace)
{
    struct child *service = start_service();
    struct watch_process watcher = spawn_watch("-p %d --threshold 80ms", service->pid);
    wait_for_metric(watcher, "run_seconds_count{queue=\"timers\"}", 1);
    g_autoptr(GDateTime) before = g_date_time_new_now_utc();
    stall_service(service);
    json_t *line = read_finding(watcher, "blocking-syscall");
    expect_frame(get_json_path(line, "culprit"), "on_input", "service.c", "usleep");
    expect_integer(line, "pid", service->pid);
    expect_between(get_json_integer(line, "delayed.name=heartbeat.worst_wait_ns"), 85 * MS, SECOND);
    g_autoptr(GDateTime) began =
        g_date_time_new_from_iso8601(get_json_string(line, "began_at"), nullptr);
    expect_between(g_date_time_difference(began, before), -1000, 500000);

    json_t *report = get_json_report(get_json_string(line, "trace"));
    json_t *finding = get_finding_by_kind(report, "blocking-syscall");
    for (const char **key = (const char *[]){"worst_ns", "stack", "delayed", nullptr}; *key; key++)
        cr_assert(json_equal(get_json_path(line, *key), get_json_path(finding, *key)), "%s differs",
                  *key);
    cr_assert(json_is_false(get_json_path(report, "capture.truncated")));
    cr_assert_geq(get_json_integer(report, "capture.ended_ns"),
                  get_json_integer(line, "started_ns") + (int64_t)(600 * MS));
    cr_assert_str_eq(run_ok("stat -c %%a d d/*").out, "700\n600\n");

    expect_status(wait_for_exit(service), 0);
    expect_substring(expect_status(wait_for_exit(watcher.child), 0).err, "the target has exited");
}

Test(watch, hang_is_logged_while_ongoing_and_counted_once)
{
    static const struct {
        const char *command;
        const char *kind;
        const char *cause;
    } hangs[] = {{PROGRAM("hangs") " deadlock", "lock-wait", "on_deadlock"},
                 {PROGRAM("plain_epoll") " hang", "blocking-syscall", "hang"}};
    for (size_t i = 0; i < G_N_ELEMENTS(hangs); i++) {
        struct child *target = spawn_command("%s", hangs[i].command);
        struct watch_process watcher = spawn_watch("-p %d", read_pid(target));
        const char *stalls = FORMAT("stalls_total{kind=\"%s\"}", hangs[i].kind);
        json_t *line = read_finding(watcher, hangs[i].kind);
        cr_assert(json_is_true(get_json_path(line, "ongoing")));
        expect_string(line, "culprit.function", hangs[i].cause);
        expect_string(get_json_report(get_json_string(line, "trace")),
                      "findings.0.culprit.function", hangs[i].cause);
        wait_for_metric(watcher, "ongoing_stall_seconds", 1.4);
        cr_assert_eq(get_metric(watcher, stalls), 1);
        cr_assert_gt(get_metric(watcher, "utilisation_ratio"), 0.95);
        kill(target->pid, SIGKILL);
        cr_assert_gt(get_json_integer(read_finding(watcher, hangs[i].kind), "worst_ns"),
                     get_json_integer(line, "worst_ns"));
        expect_status(wait_for_exit(watcher.child), 0);
    }
}

Test(watch, node_stalls_are_named_and_pool_saturation_is_ongoing)
{
    run_ok("mkfifo pipe");
    struct child *node = spawn_command("'%s' " NODE_FIXTURE("service.js"), list_nodes()[0]);
    struct watch_process watcher = spawn_watch("-p %d --threshold 60ms", read_pid(node));
    fputs("compute\n", node->in);
    expect_frame(get_json_path(read_ended_finding(watcher, "blocking-cpu"), "culprit"), "compute",
                 "node/service.js", "computes");
    fputs("fillPool\n", node->in);
    json_t *line = read_finding(watcher, "pool-saturation");
    cr_assert(json_is_true(get_json_path(line, "ongoing")));
    expect_frame(get_json_path(line, "culprit"), "fillPool", "node/service.js", "holds a worker");
    fputs("freePool\n", node->in);
    line = read_finding(watcher, "pool-saturation");
    cr_assert(json_is_false(get_json_path(line, "ongoing")));
    cr_assert_eq(get_metric(watcher, "stalls_total{kind=\"pool-saturation\"}"), 1);
    cr_assert_eq(get_metric(watcher, "ongoing_stall_seconds"), 0);
    expect_integer(get_finding_by_kind(request_trace(watcher), "pool-saturation"), "count", 1);
    stop_watch(watcher);
}

Test(watch, findings_within_min_gap_share_a_later_trace)
{
    struct child *service = start_service();
    struct watch_process watcher = spawn_watch("-p %d --threshold 80ms --min-gap 3s", service->pid);
    for (int i = 0; i < 3; i++) {
        stall_service(service);
        json_t *trace = get_json_path(read_finding(watcher, "blocking-syscall"), "trace");
        cr_assert_eq(json_is_string(trace), i == 0);
    }
    cr_assert_eq(count_output_lines("ls d"), 1);
    wait_for_metric(watcher, "traces_total{outcome=\"written\"}", 2);
    expect_integer(
        get_finding_by_kind(get_json_report("\"$(ls d/* | tail -1)\""), "blocking-syscall"),
        "count", 3);
    stop_watch(watcher);
    cr_assert_eq(count_output_lines("ls d"), 2);
}

Test(watch, disk_budget_evicts_only_its_own_oldest_traces)
{
    struct child *service = start_service();
    const char *own = FORMAT("service-%d-2001010", service->pid);
    run_ok("sh -ec 'mkdir d; cd d; mkdir %1$s1T000000.000000Z.trace;"
           " ln -s ../kept %1$s2T000000.000000Z.trace;"
           " for name in ../kept notes.txt service-1-20010101T000000.000000Z.trace"
           " %1$s3T000000.000000Z.trace.keep %1$s4T000000.000000Z.trace %1$s5T000000.000000Z.trace"
           " %1$s6T000000.000000Z.trace; do head -c 40000 /dev/zero >$name; done'",
           own);
    const char *others = run_ok("ls -I '%s4*' d", own).out;
    struct watch_process watcher =
        spawn_watch("-p %d --threshold 1s --disk-budget 100kB", service->pid);
    kill(watcher.child->pid, SIGUSR1);
    stop_watch(watcher);
    cr_assert_str_eq(run_ok("ls -I 'service-%d-20[2-9]*' d", service->pid).out, others);
}

static void unmount(void *path)
{
    umount2(path, MNT_DETACH);
}

Test(watch, continues_on_a_full_disk)
{
    cr_assert(mkdir("d", 0700) == 0 && mount("none", "d", "tmpfs", 0, "size=256k") == 0);
    defer_free("d", unmount);
    run_command(
        "sh -c 'head -c 4000 /dev/zero | tr -c x x >d/log; echo >>d/log; cat /dev/zero >d/filler'");
    struct child *service = start_service();
    struct watch_process watcher =
        spawn_watch("-p %d --threshold 80ms --min-gap 1ms >>d/log", service->pid);
    stall_service(service);
    wait_for_metric(watcher, "traces_total{outcome=\"failed\"}", 1);
    wait_until("grep -q 'standard output' %s", watcher.child->err_path);
    cr_assert_str_eq(run_ok("ls d").out, "filler\nlog\n");

    run_ok("rm d/filler");
    stall_service(service);
    wait_for_metric(watcher, SYSCALL_STALLS, 2);
    expect_substring(stop_watch(watcher).err, "Z.trace: No space left on device");
    expect_string(parse_json(run_ok("sed -n 2p d/log").out), "culprit.function", "on_input");
    get_finding_by_kind(
        get_json_report(get_json_string(parse_json(run_ok("tail -1 d/log").out), "trace")),
        "blocking-syscall");
}

Test(watch, continues_when_the_log_is_not_read)
{
    struct child *service = start_service();
    struct watch_process watcher = spawn_watch("-p %d --threshold 80ms", service->pid);
    cr_assert_gt(fcntl(fileno(watcher.child->out), F_SETPIPE_SZ, 4096), 0);
    for (int i = 0; i < 5; i++)
        stall_service(service);
    wait_for_metric(watcher, SYSCALL_STALLS, 5);
    get_finding_by_kind(request_trace(watcher), "blocking-syscall");
    for (int i = 0; i < 5; i++)
        read_finding(watcher, "blocking-syscall");
    stop_watch(watcher);
}

static void remove_cgroup(void *path)
{
    run_command("sh -c 'rmdir %1$s/worker %1$s'", (char *)path);
}

Test(watch, cgroup_is_traced_across_restarts)
{
    const char *root = run_ok("findmnt -nfo TARGET -t cgroup2").out;
    char *cgroup = (char *)FORMAT("%.*s/loopscope-test-%d", (int)strlen(root) - 1, root, getpid());
    run_ok("mkdir %s", (char *)defer_free(cgroup, remove_cgroup));
    struct child *outsider = start_service();
    struct watch_process watcher = spawn_watch("--cgroup %s --threshold 80ms", cgroup);
    const char *descriptors = FORMAT("ls /proc/%d/fd", watcher.child->pid);
    long first_count = 0;
    for (int i = 0; i < 3; i++) {
        run_ok("mkdir -p %s/worker", cgroup);
        struct child *service = spawn_command(
            "sh -c 'echo $$ >%s/worker/cgroup.procs; exec " PROGRAM("service") "'", cgroup);
        read_pid(service);
        wait_for_metric(watcher, "loops", 1);
        stall_service(outsider);
        stall_service(service);
        expect_integer(read_finding(watcher, "blocking-syscall"), "pid", service->pid);
        first_count = first_count ?: count_output_lines(descriptors);
        /* A scan of the cgroup opens two descriptors. */
        cr_assert_leq(count_output_lines(descriptors), first_count + 2);
        wait_for_exit(service);
        remove_cgroup(cgroup);
        POLL_UNTIL(get_metric(watcher, "loops") == 0, "the loop of an exited process remains");
    }
    cr_assert_eq(get_metric(watcher, SYSCALL_STALLS), 3);
    stop_watch(watcher);
}

Test(watch, trace_rotation_loses_no_call)
{
    struct child *target = spawn_command(PROGRAM("unique_stacks"));
    struct watch_process watcher = spawn_watch_with(
        PLAIN_LOOPSCOPE,
        FORMAT("-p %d --threshold 90ms --min-gap 1ms --window 1min", read_pid(target)));
    fputc('x', target->in);
    POLL_UNTIL(get_json_length(request_trace(watcher), "loops") >= 2, "the trace was not rotated");
    fputc('x', target->in);
    long iteration_count = strtol(read_line(target), nullptr, 10);
    json_t *line = read_finding(watcher, "blocking-syscall");
    expect_frame(get_json_path(line, "culprit"), "on_input", "unique_stacks.c", "usleep");
    cr_assert_eq(get_metric(watcher, "run_seconds_count{queue=\"timers\"}"), iteration_count);
    cr_assert_eq(get_metric(watcher, "loops"), 1);
    json_t *report = get_json_report(get_json_string(line, "trace"));
    expect_integer(report, "callbacks.name=run_iteration.count", iteration_count);
    expect_integer(report, "capture.lost", 0);
    stop_watch(watcher);
}

/* An attached probe is a breakpoint in a private copy of a code page, which changes the hash. */
static const char *hash_code_pages(pid_t pid)
{
    return run_ok("python3 -c 'import hashlib, sys\n"
                  "memory, code = open(\"/proc/%1$d/mem\", \"rb\"), hashlib.md5()\n"
                  "for line in open(\"/proc/%1$d/maps\"):\n"
                  "  if \" r-xp \" in line and \"/\" in line:\n"
                  "    start, end = (int(x, 16) for x in line.split()[0].split(\"-\"))\n"
                  "    memory.seek(start); code.update(memory.read(end - start))\n"
                  "print(code.hexdigest())'",
                  pid)
        .out;
}

Test(watch, sigkill_leaves_the_target_code_unmodified)
{
    struct child *service = start_service();
    const char *original_hash = hash_code_pages(service->pid);
    struct watch_process watcher = spawn_watch("-p %d", service->pid);
    cr_assert_str_neq(hash_code_pages(service->pid), original_hash);
    kill(watcher.child->pid, SIGKILL);
    wait_for_exit(watcher.child);
    cr_assert_str_eq(hash_code_pages(service->pid), original_hash);
    stall_service(service);
    expect_status(wait_for_exit(service), 0);
}

/* Returns a setpriv command that grants `capabilities`, except for `omitted`. */
static const char *format_setpriv_command(GStrv capabilities, const char *omitted)
{
    g_autoptr(GString) list = g_string_new("-all");
    for (char **name = capabilities; *name; name++)
        if (*name != omitted)
            g_string_append_printf(list, ",+%s", *name);
    bool is_paranoid =
        strtol(run_ok("cat /proc/sys/kernel/perf_event_paranoid").out, nullptr, 10) > 2;
    if (!omitted && (is_paranoid || !uprobe_has_multi_links())) /* see docs/production.md */
        g_string_append(list, ",+sys_admin");
    return FORMAT(AS_NOBODY
                  "--no-new-privs --bounding-set=%1$s --inh-caps=%1$s --ambient-caps=%1$s",
                  list->str);
}

Test(watch, systemd_unit_capabilities_are_sufficient_and_necessary)
{
    const char *line = run_ok("sed -n 's/^AmbientCapabilities=//; T; s/CAP_//g; s/.*/\\L&/p' "
                              "'" SOURCE_DIR "/examples/loopscope-watch@.service'")
                           .out;
    g_auto(GStrv) capabilities = g_strsplit(g_strchomp((char *)line), " ", -1);
    run_ok("cp " PLAIN_LOOPSCOPE " " PROGRAM("service") " .");
    struct child *service =
        spawn_command("setpriv --reuid 4321 --regid 4321 --clear-groups ./service");
    read_pid(service);
    for (char **name = capabilities; *name; name++) {
        struct command_result result =
            run_command("%s ./loopscope top -p %d -d 1",
                        format_setpriv_command(capabilities, *name), service->pid);
        expect_substring(expect_status(result, 3).err, "ermi");
    }
    struct watch_process watcher = {spawn_command("%s ./loopscope watch -p %d --threshold 80ms",
                                                  format_setpriv_command(capabilities, nullptr),
                                                  service->pid)};
    wait_until("grep -q watching %s", watcher.child->err_path);
    stall_service(service);
    expect_frame(get_json_path(read_finding(watcher, "blocking-syscall"), "culprit"), "on_input",
                 "service.c", "usleep");
    stop_watch(watcher);
}

Test(watch, usage_errors_name_the_cause)
{
    static const char *const cases[][2] = {
        {"", "either -p PID or --cgroup PATH"},
        {"-p $$ --cgroup /", "either -p PID or --cgroup PATH"},
        {"-- true", "does not accept the operand 'true'"},
        {"-p 4194304", "No such process"},
        {"--cgroup nowhere", "'nowhere' is not a cgroup"},
        {"-p $$ --disk-budget 100", "is not a size"},
        {"-p $$ --disk-budget 5parsecs", "is not a size"},
        {"-p $$ --min-gap 10", "has no unit"},
        {"-p $$ --listen localhost", "is not a port"},
        {"-p $$ --listen 65536", "is not a port"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_substring(expect_status(run_command(LOOPSCOPE " watch %s", cases[i][0]), 2).err,
                         cases[i][1]);
    struct child *sleeper = spawn_command("sleep 100");
    cr_assert_str_eq(run_ok("ls").out, "");
    expect_substring(
        expect_status(run_command(LOOPSCOPE " watch -p %d -o /dev/null/d", sleeper->pid), 2).err,
        "cannot write traces to /dev/null/d");
    expect_substring(
        expect_status(run_command(LOOPSCOPE " watch -p %d -d 0.1", sleeper->pid), 3).err,
        "saw no event loop");
    expect_substring(expect_status(run_command(LOOPSCOPE " watch -p $$"), 2).err,
                     "is loopscope itself");
}
