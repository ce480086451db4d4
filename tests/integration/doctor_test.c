/* The output of `doctor` for this machine and for each kind of program. */
#include "tests/support/nodes.h"

SUITE(doctor);

static const char *run_doctor(const char *target)
{
    return run_ok(LOOPSCOPE " doctor %s", target).out;
}

Test(doctor, identifies_each_kind_of_binary)
{
    expect_substring(run_doctor(""), "yes  eBPF");
    expect_substring(run_doctor(EXAMPLE("two-queues")), "a program on libloopscope");
    expect_substring(run_doctor(PROGRAM("plain_epoll")), "yes  Files and lines");
    expect_substring(run_doctor(PROGRAM("libuv_timer")), "a libuv program");
    expect_substring(run_doctor("redis-server"), "an epoll program");
    expect_substring(run_doctor("true"), "no event loop found");
    FOR_EACH_NODE (node) {
        expect_substring(run_doctor(*node), "yes  JavaScript functions");
        expect_substring(run_doctor(*node), "yes  A record of each timer");
    }
}

Test(doctor, advises_how_to_get_lines)
{
    run_ok("strip -o stripped " PROGRAM("plain_epoll"));
    expect_substring(run_doctor("./stripped"), "no   Files and lines\n         build it with -g");
}

Test(doctor, reports_lines_only_for_readable_dwarf)
{
    static const struct {
        const char *flags;
        const char *expected;
    } cases[] = {
        {"-O2", "no   Files and lines\n         build it with -g"},
        {"-O2 -g -gz=zlib", "yes  Files and lines"},
        {"-O2 -g -gsplit-dwarf", "no   Files and lines\n         it has split DWARF"},
        {"-O2 -gdwarf-4 -gsplit-dwarf", "no   Files and lines\n         it has split DWARF"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_ok("cc %s -I" SOURCE_DIR "/runtime/include " SOURCE_DIR
               "/examples/two-queues.c " PLAIN_BUILD_DIR "/libloopscope.a -luv -o app",
               cases[i].flags);
        expect_substring(run_doctor("./app"), cases[i].expected);
    }
}

/* libdw reads zstd from version 0.189. */
Test(doctor, agrees_with_a_recording_about_zstd_sections)
{
    run_ok("objcopy --compress-debug-sections=zstd " PROGRAM("plain_epoll") " app");
    bool has_lines = json_is_integer(
        get_json_path(record_and_report("./app nested"), "findings.0.culprit.line"));
    expect_substring(run_doctor("./app"), has_lines
                                              ? "yes  Files and lines"
                                              : "no   Files and lines\n         its debug sections "
                                                "are compressed with zstd");
}

Test(doctor, incomplete_preload_is_reported_and_not_loaded)
{
    static const char *const paths[] = {"node/loopscope.node", "node/loopscope-setup.cjs", "node"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        run_ok("cp -r " LOOPSCOPE " " BUILD_DIR "/node .");
        run_ok("rm -r %s", paths[i]);
        const char *out = run_ok("./loopscope doctor node").out;
        expect_substring(out, "no   The preload");
        expect_substring(out, strchr(paths[i], '/') ?: "moved without its preload");
        expect_substring(out, "no   A record of each timer");
        run_ok("./loopscope record -o t -- node -e 'setTimeout(() => {}, 50)'");
    }
}

Test(doctor, reports_a_missing_node_api_symbol)
{
    run_ok("sed s/napi_typeof/napi_absent/ " PLAIN_BUILD_DIR
           "/nodes/20/node_modules/*/bin/node >node");
    expect_substring(run_doctor("./node"), "it does not export napi_typeof");
}

Test(doctor, running_node_has_no_callback_records)
{
    pid_t pid =
        read_pid(spawn_command("node -e 'console.log(`${process.pid}`); process.stdin.resume()'"));
    expect_substring(run_ok(LOOPSCOPE " doctor -p %d", pid).out, "no   A record of each timer");
}

Test(doctor, invalid_targets_are_errors)
{
    write_file("app.js", "1");
    expect_substring(expect_status(run_command(LOOPSCOPE " doctor app.js"), 2).err,
                     "name its interpreter");
    expect_substring(expect_status(run_command(LOOPSCOPE " doctor nothing"), 2).err,
                     "cannot find nothing");
    expect_substring(expect_status(run_command(LOOPSCOPE " doctor -p 4194305"), 2).err,
                     "No such process");
    expect_substring(expect_status(run_command(LOOPSCOPE " doctor true -p 1"), 2).err,
                     "one binary");
}

Test(doctor, reports_missing_privileges)
{
    struct command_result result =
        run_command("setpriv --bounding-set -all --inh-caps -all " LOOPSCOPE " doctor node");
    expect_substring(expect_status(result, 3).out, "no   eBPF");
    expect_substring(result.out, "no   Stalls with native stacks, and socket waits");
    expect_substring(result.out, "yes  A record of each timer");
    expect_substring(result.out, "not permitted");
}
