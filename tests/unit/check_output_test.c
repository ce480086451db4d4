/* The SARIF, JUnit and Markdown files that `check` writes. */
#include "tests/support/check_support.h"

SUITE(check_output);

#define MARKUP_NAME "<b>&\"]]>|[x](y){0}\033[2J\n# a"

Test(check_output, pass_and_exemption_are_not_failures)
{
    write_blocking_trace("t", "compress", 80);
    write_file("loopscope.conf",
               "[callback compress]\nexempt = nightly\n[path gone]\nexempt = old");
    run_check(0, "t" ALL_FILES);
    expect_string(read_valid_sarif(), "results.0.suppressions.0.justification", "exempt: nightly");
    cr_assert_str_eq(query_junit("count(//failure)"), "0");
    cr_assert_str_eq(query_junit("count(//testcase)"), query_junit("//testsuite/@tests"));
    cr_assert_str_eq(query_junit("count(//skipped)"), "1");
    expect_substring(read_file("m.md"), "## loopscope check: passed");
}

Test(check_output, inconclusive_check_passes_in_no_format)
{
    write_blocking_trace("t", "quick", 1);
    run_check(0, "t" ALL_FILES);
    run_check(3, ALL_FILES " -- true");
    cr_assert(
        json_is_false(get_json_path(read_valid_sarif(), "invocations.0.executionSuccessful")));
    cr_assert_str_eq(query_junit("count(//testcase[not(error)])"), "0");
    expect_substring(read_file("m.md"), "saw no event loop");
}

Test(check_output, names_are_escaped_in_each_format)
{
    write_blocking_trace("t", MARKUP_NAME, 80);
    expect_no_substring(run_check(1, "t" ALL_FILES), "\033");
    cr_assert_str_eq(query_junit("//testcase/@name"), "<b>&\"]]>|[x](y){0}\\x1b[2J\\x0a# a");
    expect_substring(get_json_string(read_valid_sarif(), "results.0.message.text"),
                     "\\[x\\](y){{0}}");
    const char *markdown = read_file("m.md");
    expect_substring(markdown, "| &lt;b&gt;&amp;\"\\]\\]&gt;\\|\\[x\\](y)");
    expect_no_substring(markdown, "\n# a");
}

Test(check_output, validator_rejects_invalid_sarif)
{
    write_file("s.json", "{\"version\": \"2.1.0\", \"runs\": [{\"results\": []}]}");
    expect_substring(
        expect_status(run_command("node " SOURCE_DIR "/tests/support/validate-sarif.cjs s.json"), 1)
            .err,
        "tool");
}

Test(check_output, usage_errors_precede_the_command_and_preserve_files)
{
    static const char *const cases[][2] = {
        {"--junit keep --sarif keep", "two outputs"},
        {"--baseline keep -o keep", "would overwrite keep"},
        {"--junit keep --sarif missing/s.json", "cannot write missing/s.json"},
        {"--junit keep --max-block 50", "no unit"},
    };
    write_file("keep", "original");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_substring(run_check(2, FORMAT("%s -- touch ran", cases[i][0])), cases[i][1]);
    expect_substring(run_check(2, "/bin/true"), "put -- before a command");
    cr_assert_str_eq(run_ok("ls").out, "keep\n");
    cr_assert_str_eq(read_file("keep"), "original");
}
