/* The inputs, suppressions and outputs of `lint`. */
#include "tests/support/lint_support.h"

SUITE(lint_command);

#define REGISTER "\nint main(void) { return uv_idle_start(0, tick); }\n"
#define SLEEPING_PROGRAM                                                                           \
    LINT_PRELUDE "void block(void) { sleep(1); }\nvoid tick(void) { block(); }" REGISTER

static const char *get_lint_summary(int status, const char *arguments)
{
    return summarize_findings(get_json_path(run_lint(status, arguments), "findings"));
}

Test(lint_command, prints_compiler_style_errors_and_valid_sarif)
{
    write_file("a.c", SLEEPING_PROGRAM);
    cr_assert_str_eq(expect_status(run_command(LINT "a.c --sarif s.json"), 1).out,
                     "a.c:2: error: callback tick reaches sleep, which sleeps [sleep]\n"
                     "    2 | void block(void) { sleep(1); }\n"
                     "a.c:4: note: tick is registered here, with uv_idle_start\n"
                     "a.c:3: note: tick calls block\n"
                     "a.c:2: note: try: set a timer instead\n\n"
                     "loopscope lint: FAILED: 1 error, 1 callback in 1 file.\n");
    run_ok("node " SOURCE_DIR "/tests/support/validate-sarif.cjs s.json");
    expect_string(parse_json(read_file("s.json")), "runs.0.results.0.ruleId", "sleep");
}

Test(lint_command, reads_a_compilation_database)
{
    run_ok("mkdir build 'my src' include");
    write_file("include/a.h", SLEEPING_PROGRAM);
    write_file("my src/a.c", "#ifdef ENABLED\n#include \"a.h\"\n#endif\n");
    write_file("b.c", "int b;\n");
    write_file("build/flags", "-I ../include\r\n");
    write_file(
        "build/compile_commands.json",
        "\xef\xbb\xbf[{\"directory\": \".\", \"file\": \"../my src/a.c\", \"command\":\r\n"
        "\"ccache gcc @flags -DENABLED -fanalyzer -Werror -MD -MF a.d -o a.o -c '../my src/a.c'\"},"
        "{\"directory\": \"..\", \"file\": \"b.c\", \"arguments\": [\"cc\", \"b.c\"]},"
        "{\"directory\": \".\", \"file\": \"c.cpp\", \"command\": \"c++ c.cpp\"}]");
    expect_string(run_lint(1, "-p build"), "findings.0.file", "include/a.h");
    expect_substring(expect_status(run_command(LINT), 1).out, "they are not C: 1");
    expect_integer(run_lint(0, "-p build b.c"), "files", 1);
    cr_assert_not(g_file_test("build/a.d", G_FILE_TEST_EXISTS));
}

Test(lint_command, names_the_cause_of_invalid_input)
{
    static const char *const cases[][2] = {
        {"broken.c --json", "cannot parse broken.c: broken.c:1:"},
        {"incomplete.c", "'absent.h' file not found"},
        {"absent.c", "cannot read absent.c"},
        {"a.cpp", "a.cpp is not C"},
        {"", "no compile_commands.json"},
        {"-p a.c", "a.c:1: this is not JSON"},
        {"-p invalid.json", "invalid.json: entry 1: it lacks"},
        {"a.c --baseline invalid.json", "not the output of 'loopscope lint --json'"},
        {"a.c --config invalid.conf", "invalid.conf:2: registers: in 'add:x'"},
        {"a.c --sarif a.c", "would overwrite a.c"},
    };
    write_file("a.c", SLEEPING_PROGRAM);
    write_file("broken.c", "int f( {\n");
    write_file("incomplete.c", "#include \"absent.h\"\n");
    write_file("invalid.json", "[{}]");
    write_file("invalid.conf", "[lint]\nregisters = add:x\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct command_result result = expect_status(run_command(LINT "%s", cases[i][0]), 2);
        expect_substring(result.err, cases[i][1]);
        cr_assert_str_empty(result.out);
    }
}

Test(lint_command, comment_with_a_reason_suppresses_a_call_or_path)
{
    write_file("a.c", "\xef\xbb\xbf" LINT_PRELUDE "void block(void) { sleep(1); }\r\n"
                      "void far(void) { block(); }\r\n"
                      "void tick(void) {\r\n"
                      "    block(); // loopscope-ignore: short\r\n"
                      "    far();\r\n"
                      "    /* LoopScope-Ignore: the disk\r\n"
                      "     * is in memory */\r\n"
                      "    fsync(1);\r\n"
                      "    fsync(2); /* loopscope-ignore */\r\n"
                      "    fsync(*\"// loopscope-ignore: text\");\r\n"
                      "} // loopscope-ignore: unused\r" REGISTER);
    struct command_result result = expect_status(run_command(LINT "--json a.c"), 1);
    json_t *report = parse_json(result.out);
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")),
                     "tick fsync 10\ntick fsync 11\ntick sleep 2");
    expect_string(report, "findings.call=sleep.path.1", "far");
    expect_string(report, "allowed.0.reason", "the disk is in memory");
    expect_substring(result.err, "a.c:10: warning: this comment needs a reason");
    expect_substring(result.err, "a.c:12: warning: this comment suppresses nothing");
    expect_no_substring(result.err, "a.c:5:");
}

Test(lint_command, callback_is_suppressed_only_if_all_its_registrations_are)
{
    write_file("a.c", LINT_PRELUDE "void once(void) { sleep(1); }\n"
                                   "void twice(void) { sleep(2); }\n"
                                   "int main(void) {\n"
                                   "    uv_idle_start(0, once); // loopscope-ignore: first\n"
                                   "    uv_idle_start(0, twice); // loopscope-ignore: second\n"
                                   "    uv_idle_start(0, twice);\n"
                                   "}\n");
    json_t *report = run_lint(1, "a.c");
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")), "twice sleep 3");
    expect_integer(report, "findings.0.registered.line", 7);
    expect_string(report, "allowed.callback=once.reason", "first");
    expect_integer(report, "callbacks", 2);
}

Test(lint_command, baseline_ignores_moved_lines_and_reports_new_findings)
{
    write_file("a.c", SLEEPING_PROGRAM);
    write_file("known.json", expect_status(run_command(LINT "--json a.c"), 1).out);
    write_file("a.c", "\n\n" SLEEPING_PROGRAM);
    write_file("known.json", run_ok(LINT "--json --baseline known.json a.c").out);
    write_file("a.c", LINT_PRELUDE "void block(void) { sleep(1);\nsleep(2); }\n"
                                   "void tick(void) { block(); }" REGISTER);
    cr_assert_str_eq(get_lint_summary(1, "--baseline known.json a.c"), "tick sleep 3");
}

Test(lint_command, config_file_extends_the_api_tables_and_exempts)
{
    write_file("a.c", LINT_PRELUDE "void add(cb, cb), db_get(void), each(cb);\n"
                                   "void note(void) { fsync(1); }\n"
                                   "void item(void) { db_get(); }\n"
                                   "void tick(void) { note(); each(item); }\n"
                                   "void work(void) { sleep(1); }\n"
                                   "int main(void) { add(work, tick); }\n");
    expect_substring(run_ok(LINT "a.c").out, "No callback is registered");
    write_file("loopscope.conf", "max-block = 1s\r\n[Lint]\r\nRegisters = add:2\r\n"
                                 "blocking = db_*, other\r\ncalls = each\r\nsafe = note\r\n");
    cr_assert_str_eq(get_lint_summary(1, "a.c"), "tick db_get 4");
    expect_substring(expect_status(run_command(LINT "a.c"), 1).out,
                     "in that spelling and case: other.");
    write_file("more.conf", "[lint]\nregisters = add\n[callback w*]\nexempt = it is alone\n");
    json_t *report = run_lint(1, "--config more.conf a.c");
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")), "tick fsync 3");
    expect_string(report, "allowed.0.reason", "it is alone");
}

Test(lint_command, control_characters_are_escaped)
{
    write_file("\x1b[31m\xff.c",
               LINT_PRELUDE "void tick(void) { sleep(1); /* \x1b[2J */\n"
                            "fsync(1); // loopscope-ignore: \x1b[2J\xff\n}" REGISTER);
    expect_no_substring(expect_status(run_command(LINT "*.c --sarif s.json"), 1).out, "\x1b");
    cr_assert_eq(get_json_length(parse_json(read_file("s.json")), "runs.0.results"), 2);
    cr_assert_str_eq(get_lint_summary(1, "*.c"), "tick sleep 2");
}
