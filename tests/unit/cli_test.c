/* The command line: help, usage errors, and output files after a failure. */
#include "tests/support/support.h"

SUITE(cli);

Test(cli, help_has_examples)
{
    static const char *const commands[] = {"", "run", "record", "report", "explain"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        expect_substring(run_ok(LOOPSCOPE " %s --help", commands[i]).out, "Examples:\n  ");
    expect_substring(run_ok(LOOPSCOPE " help record").out, "--duration");
    expect_substring(run_ok(LOOPSCOPE " --version").out, "loopscope " LOOPSCOPE_VERSION);
}

Test(cli, usage_errors_exit_with_2_and_name_the_cause)
{
    static const char *const cases[][2] = {
        {"", "Usage"},
        {"rnu", "unknown command 'rnu'"},
        {"run", "needs one target"},
        {"run -p 1 -- true", "needs one target"},
        {"run --bogus -- true", "--bogus"},
        {"run -d 3 -- true", "--duration requires -p"},
        {"run -p twelve", "not a process id"},
        {"run -p 4194305 -d soon", "not a duration"},
        {"run --threshold 20 -- true", "not a duration"},
        {"run --threshold -5ms -- true", "not a duration"},
        {"run --threshold nanms -- true", "not a duration"},
        {"run -- ./missing", "cannot run ./missing: No such file"},
        {"run -o a --html ./a -- true", "would overwrite the trace"},
        {"run --html none/page -- echo ran", "cannot write none/page"},
        {"record -o . -- echo ran", "Is a directory"},
        {"report", "needs one trace"},
        {"report a b", "needs one trace"},
        {"report a --json --calls", "choose one"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct command_result result = expect_status(run_command(LOOPSCOPE " %s", cases[i][0]), 2);
        expect_substring(result.err, cases[i][1]);
        cr_assert_str_empty(result.out);
    }
    cr_assert_str_empty(run_ok("ls").out);
}

Test(cli, write_failure_is_an_error)
{
    run_ok("cp " SOURCE_DIR "/tests/traces/format-1/runtime.trace t");
    expect_substring(expect_status(run_command(LOOPSCOPE " report t --json >/dev/full"), 2).err,
                     "No space left");
    expect_substring(expect_status(run_command(LOOPSCOPE " report t --html /dev/full"), 2).err,
                     "No space left");
}
