/* The source locations of a recording, as `check`, `diff` and `lint` use them. */
#include "tests/support/lint_support.h"

SUITE(source_locations);

Test(source_locations, failure_is_in_each_format_with_a_repository_relative_path)
{
    run_ok("mkdir -p .git 'my src' elsewhere");
    run_ok("cp " SOURCE_DIR "/tests/programs/check_cases.c " SOURCE_DIR
           "/tests/programs/fixture.h 'my src'");
    compile_program("gcc -O2 -g", "my src/check_cases.c", "app");
    g_setenv("LD_LIBRARY_PATH", PLAIN_BUILD_DIR, true);
    run_check(1, "--html h.html -o t" ALL_FILES " -- ./app sleeps");
    json_t *result = get_json_path(read_valid_sarif(), "results.0");
    expect_string(result, "ruleId", "max-block");
    expect_string(result, "locations.0.physicalLocation.artifactLocation.uri",
                  "my%20src/check_cases.c");
    expect_integer(result, "locations.0.physicalLocation.region.startLine",
                   find_marker_line("tests/programs/check_cases.c", "/* sleeps */"));
    expect_substring(get_json_string(result, "message.text"), "delayed timer heartbeat");
    cr_assert_str_eq(query_junit("//testsuite/@failures"), "1");
    cr_assert_str_eq(query_junit("//testcase[failure]/@file"), "my src/check_cases.c");
    expect_substring(read_file("m.md"), "| **failed** | max-block | my src/check\\_cases.c:");
    expect_substring(read_file("h.html"), "sleeps");

    run_ok("cp -r .git 'my src' elsewhere");
    expect_substring(expect_status(run_command("env -C elsewhere " CHECK "../t"), 1).out,
                     "\nmy src/check_cases.c:");
}

Test(source_locations, rebuilt_program_with_moved_lines_has_the_same_findings)
{
    run_ok("cp " SOURCE_DIR "/tests/programs/check_cases.c " SOURCE_DIR
           "/tests/programs/fixture.h .");
    run_ok("sh -c '(yes \"\" | head -50; cat check_cases.c) >moved.c'");
    compile_program("gcc -O2 -g", "check_cases.c", "before");
    compile_program("gcc -O0 -g", "moved.c", "after");
    g_setenv("LD_LIBRARY_PATH", PLAIN_BUILD_DIR, true);
    run_check(1, "-o old -- ./before sleeps");
    expect_substring(run_check(0, "-o new --baseline old -- ./after sleeps"), "known, at");
    expect_no_substring(run_ok(LOOPSCOPE " diff old new --json").out, "\"blocking-syscall\"");
    run_check(1, "--baseline old -- ./after computes");
}

Test(source_locations, trace_confirms_the_linted_calls)
{
    write_file(
        "a.c",
        "#include <loopscope/loop.h>\n#include <unistd.h>\n"
        "static void tick(ls_loop *loop, void *arg) {\n"
        "    if (arg) usleep(100000);\n"
        "    usleep(100000);\n}\n"
        "static void script(ls_loop *loop, void *arg) { ls_set_timeout(loop, tick, arg, 1); }\n"
        "int main(int argc, char **argv) { return ls_main(script, argv[1]); }\n");
    compile_program("cc -g", "a.c", "a");
    record_and_report("./a");
    json_t *report = run_lint(1, "--trace t a.c");
    cr_assert(json_is_false(get_json_path(report, "findings.0.confirmed")));
    expect_integer(report, "findings.1.measured.count", 1);
    expect_substring(expect_status(run_command(LINT "--trace t a.c"), 1).out,
                     "a.c:5: note: confirmed by the trace");
}
