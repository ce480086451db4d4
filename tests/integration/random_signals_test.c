/*
 * The tracer or its target receives a signal at a random time, for each command and kind of target.
 * KILL_ROUNDS and KILL_SEED select a longer run.
 */
#include "tests/support/support.h"
#include "tracer/os/proc.h"
#include "tracer/symbolize/module.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(random_signals, .init = set_up_test, .fini = tear_down_test, .timeout = 3600);

#define PERIODIC PROGRAM("periodic")
#define PERIODIC_NODE "node " SOURCE_DIR "/tests/programs/node/periodic.js"

static const struct target {
    const char *command;
    bool is_attached;
    const char *command_prefix;
} targets[] = {
    {PERIODIC " runtime", false, ""},
    {PERIODIC " runtime", true, ""},
    {PERIODIC " runtime", false, WITHOUT_EBPF},
    {PERIODIC_NODE, false, ""},
    {PERIODIC_NODE, true, ""},
    {PERIODIC_NODE, false, WITHOUT_EBPF},
    {PERIODIC " epoll", false, ""},
    {PERIODIC " epoll", true, ""},
};

static const char *const commands[] = {"record", "run --html page", "check --html page"};

enum fault {
    TRACER_KILLED,
    TRACER_TERMINATED,
    TRACER_PAUSED,
    TARGET_KILLED,
    BOTH_KILLED, /* the tracer while it is finishing */
    FAULT_COUNT,
};

struct trial {
    GRand *random;
    const struct target *target;
    enum fault fault;
    const char *label;
    struct child *tracer;
    struct child *program; /* the tracer itself, if that launched it */
    uint64_t start_ns;
};

static void sleep_randomly(struct trial *trial, int max_ms)
{
    double fraction = g_rand_double(trial->random);
    g_usleep((gulong)(fraction * fraction * max_ms * 1000));
}

/* Returns the fdinfo lines with the ids of the tracer's BPF programs and links. */
static GStrv list_bpf_ids(pid_t tracer)
{
    return g_strsplit(run_command("grep -hE '^(prog|link)_id' /proc/%d/fdinfo/*", tracer).out, "\n",
                      -1);
}

static bool is_any_loaded(GStrv lines)
{
    bool is_loaded = false;
    for (; *lines && **lines; lines++) {
        uint32_t id = strtoul(strchr(*lines, ':') + 1, nullptr, 10);
        int fd = **lines == 'p' ? bpf_prog_get_fd_by_id(id) : bpf_link_get_fd_by_id(id);
        is_loaded |= fd >= 0 && close(fd) == 0;
    }
    return is_loaded;
}

struct inspection {
    int memory;
    struct module_cache *modules;
    bool is_modified;
};

static bool differs_from_file(int memory, const struct proc_mapping *mapping, int file,
                              uint64_t offset, size_t size)
{
    g_autofree char *in_memory = g_malloc(size);
    g_autofree char *in_file = g_malloc(size);
    ssize_t length = pread(file, in_file, size, (off_t)offset);
    return pread(memory, in_memory, size, (off_t)(mapping->start + offset - mapping->offset)) ==
               (ssize_t)size &&
           memcmp(in_memory, in_file, length) != 0;
}

/* An attached probe is a breakpoint in the code and a nonzero count in its semaphore. */
static void inspect_mapping(const struct proc_mapping *mapping, void *data)
{
    struct inspection *inspection = data;
    struct module *module =
        module_cache_get(inspection->modules, getpid(), mapping->link, mapping->name);
    uint64_t size = mapping->end - mapping->start;
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct probe_site));
    if (!module)
        return;
    if (mapping->is_code)
        inspection->is_modified |=
            differs_from_file(inspection->memory, mapping, module->fd, mapping->offset, size);
    module_find_probes(module, "loopscope", "batch", "", sites);
    uint64_t semaphore =
        sites->len ? g_array_index(sites, struct probe_site, 0).semaphore_offset : 0;
    if (sites->len && semaphore - mapping->offset < size)
        inspection->is_modified |=
            differs_from_file(inspection->memory, mapping, module->fd, semaphore, 2);
}

static bool has_probes(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);
    struct inspection inspection = {open(path, O_RDONLY | O_CLOEXEC), module_cache_new()};
    proc_for_each_mapping(pid, inspect_mapping, &inspection);
    module_cache_free(inspection.modules);
    close(inspection.memory);
    return inspection.is_modified;
}

static void expect_consistent_calls(const struct trial *trial, const char *trace)
{
    int64_t ended_ns = (int64_t)trial->start_ns;
    int64_t previous_id = 0;
    json_t *calls = get_json_calls(trace);
    for (size_t i = 0; i < json_array_size(calls); i++) {
        json_t *call = json_array_get(calls, i);
        int64_t started_ns = get_json_integer(call, "started_ns");
        json_t *parent = get_json_path(call, "parent");
        bool is_iteration = g_str_equal(get_json_string(call, "name"), "iterate");
        if (started_ns < ended_ns ||
            json_integer_value(get_json_path(call, "enqueued_ns")) > started_ns ||
            (is_iteration && previous_id && json_integer_value(parent) != previous_id))
            cr_assert_fail("%s: call %zu has inconsistent timestamps or parent", trial->label,
                           i + 1);
        previous_id = is_iteration ? get_json_integer(call, "id") : previous_id;
        ended_ns = get_json_integer(call, "ended_ns");
    }
    cr_assert_leq(ended_ns, (int64_t)clock_now_ns(), "%s", trial->label);
}

static bool is_empty(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_size == 0;
}

static void expect_valid_files(const struct trial *trial, int status)
{
    bool was_killed = trial->fault == TRACER_KILLED || trial->fault == BOTH_KILLED;
    glob_t temporary_paths;
    if (!g_str_equal(run_ok("head -c 4 t").out, "old\n")) {
        cr_assert(json_is_false(get_json_path(get_json_report("t"), "capture.truncated")), "%s",
                  trial->label);
        expect_consistent_calls(trial, "t");
    } else {
        cr_assert_neq(status, 0, "%s", trial->label);
    }
    cr_assert_eq(run_command("grep -qE '^old$|</html>' page").status, 0, "%s", trial->label);
    if (glob("*.part-*", 0, nullptr, &temporary_paths) != 0)
        return;
    cr_assert(was_killed && temporary_paths.gl_pathc == 1, "%s: a temporary file remains",
              trial->label);
    if (*temporary_paths.gl_pathv[0] == 't' && !is_empty(temporary_paths.gl_pathv[0]))
        expect_consistent_calls(trial, temporary_paths.gl_pathv[0]);
    unlink(temporary_paths.gl_pathv[0]);
    globfree(&temporary_paths);
}

static pid_t start_trial(struct trial *trial, const char *command)
{
    const struct target *target = trial->target;
    run_ok("sh -c 'echo old | tee t >page'");
    trial->start_ns = clock_now_ns();
    trial->program = target->is_attached
                         ? spawn_command("%s", target->command)
                         : spawn_command("%s" PLAIN_LOOPSCOPE " %s -o t -- %s",
                                         target->command_prefix, command, target->command);
    pid_t pid = read_pid(trial->program);
    trial->tracer = target->is_attached
                        ? spawn_command(PLAIN_LOOPSCOPE " %s -o t -p %d", command, pid)
                        : trial->program;
    return pid;
}

static void inject_fault(struct trial *trial, pid_t target)
{
    static const int signals[FAULT_COUNT] = {SIGKILL, SIGTERM, SIGSTOP, 0, SIGKILL};
    if (trial->fault >= TARGET_KILLED) {
        kill(target, SIGKILL);
        sleep_randomly(trial, 40);
    }
    kill(trial->tracer->pid, signals[trial->fault]);
    if (trial->fault == TRACER_PAUSED) {
        sleep_randomly(trial, 200);
        kill(target, SIGKILL);
        kill(trial->tracer->pid, SIGCONT);
    }
}

static void run_trial(struct trial *trial, const char *command)
{
    pid_t target = start_trial(trial, command);
    sleep_randomly(trial, 700);
    g_auto(GStrv) ids = list_bpf_ids(trial->tracer->pid);
    inject_fault(trial, target);
    waitid(P_PID, trial->tracer->pid, &(siginfo_t){}, WEXITED | WNOWAIT);
    POLL_UNTIL(!is_any_loaded(ids) && (*trial->target->command_prefix || !has_probes(target)),
               "%s: a BPF program, link or probe is still attached", trial->label);
    struct command_result tracer_result = wait_for_exit(trial->tracer);
    struct command_result target_result =
        trial->target->is_attached ? wait_for_exit(trial->program) : tracer_result;
    if (trial->fault == TRACER_KILLED)
        cr_assert(strstr(target_result.out, "done\n"), "%s: the target did not finish",
                  trial->label);
    cr_assert(tracer_result.status <= 4 || tracer_result.status == 128 + SIGKILL ||
                  tracer_result.status == 128 + SIGTERM,
              "%s: status %d", trial->label, tracer_result.status);
    expect_valid_files(trial, tracer_result.status);
}

/*
 * The numbers of targets, faults and commands are coprime, so 120 trials cover every combination.
 */
Test(random_signals, no_hang_corruption_or_leftover_probe)
{
    unsigned first = get_env_unsigned("KILL_SEED", 0);
    for (unsigned seed = first; seed < first + get_env_unsigned("KILL_ROUNDS", 8); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *label = g_strdup_printf("KILL_SEED=%u", seed);
        alarm(60);
        run_trial(&(struct trial){random, &targets[seed % G_N_ELEMENTS(targets)],
                                  seed % FAULT_COUNT, label},
                  commands[seed % G_N_ELEMENTS(commands)]);
    }
}

Test(random_signals, second_tracer_outlives_the_first)
{
    static const char *const programs[] = {PERIODIC " runtime", PERIODIC " epoll", PERIODIC_NODE};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        struct trial trial = {.label = programs[i], .start_ns = clock_now_ns()};
        alarm(60);
        struct child *first = spawn_command(PLAIN_LOOPSCOPE " record -o first -- %s", programs[i]);
        pid_t target = read_pid(first);
        struct child *second = attach_tracer(target, "t");
        kill(first->pid, SIGKILL);
        uint64_t killed_ns = clock_now_ns();
        g_usleep(200000); /* the duration that the second tracer records alone */
        cr_assert(has_probes(target), "%s", programs[i]);
        kill(second->pid, SIGINT);
        expect_status(wait_for_exit(second), 0);
        /* The kernel may still be closing the links of the first tracer. */
        POLL_UNTIL(!has_probes(target), "%s", programs[i]);
        expect_substring(wait_for_exit(first).out, "done");
        json_t *report = get_json_report("t");
        expect_integer(report, "capture.lost", 0);
        cr_assert_gt(get_json_integer(report, "capture.ended_ns"), (int64_t)killed_ns);
        cr_assert_gt(get_json_integer(report, "loops.0.busy_ns"), (int64_t)(20 * MS));
        expect_consistent_calls(&trial, "t");
    }
}

Test(random_signals, loop_stops_emitting_when_the_in_process_tracer_exits)
{
    alarm(60);
    struct child *parent = spawn_command("sh -c '" WITHOUT_EBPF PLAIN_LOOPSCOPE
                                         " record -o t -- " PERIODIC " runtime; exec cat'");
    pid_t target = read_pid(parent);
    wait_until(PLAIN_LOOPSCOPE " report t | grep -q iterate");
    cr_assert(has_probes(target));
    run_ok("sh -c 'kill -KILL $(cut -d\" \" -f4 /proc/%d/stat)'", target);
    POLL_UNTIL(!has_probes(target), "the probe semaphore is still set");
    expect_substring(wait_for_exit(parent).out, "done");
}
