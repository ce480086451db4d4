/* loopscope.conf, and the equivalent flags. */
#include "tests/support/check_support.h"

SUITE(config);

static const char *check_with_config(int status, const char *text)
{
    write_file("loopscope.conf", text);
    return run_check(status, "t");
}

Test(config, parser_accepts_whitespace_case_comments_and_encodings)
{
    static const char *const files[] = {
        "max-block=70ms",
        "max-block = 70 ms\n",
        "\xef\xbb\xbf# budgets\r\n\r\n[Check]\r\nMAX_BLOCK = 0.07S  \r\n",
        "\tmax-block\t=\t\"70ms\" ; was 50\r",
        "max-block = 70\xc2\xa0ms # caf\xe9",
    };
    write_blocking_trace("t", "compress", 80);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect_substring(check_with_config(1, files[i]), "over the budget of 70.0 ms");
    run_ok("sh -c 'echo max-block = 1.5s | iconv -t UTF-16 >loopscope.conf'");
    run_check(0, "t");
    run_check(1, "t --max-block 60ms");
}

Test(config, errors_name_the_file_and_line)
{
    static const char *const cases[][2] = {
        {"\nmax-block = 50", "loopscope.conf:2: max-block: '50' is not a duration: it has no unit"},
        {"max-block = -5ms", ":1: max-block: '-5ms' is not a duration"},
        {"max-block = 0,05s", "'0,05s' is not a duration"},
        {"max-block =", "'' is not a duration"},
        {"#\r\n\r\nmax-blok = 5ms", ":3: unknown key 'max-blok'"},
        {"max-block: 5ms", "neither a [heading] nor"},
        {"max-block = 5ms\nMax-Block = 6ms", ":2: max-block is already set on line 1"},
        {"max-wait.timer = 5ms", "invalid qualifier 'timer'"},
        {"max-wait.p99.9 = 5ms", "invalid qualifier '9'"},
        {"forbid = blocking", "unknown finding kind 'blocking'"},
        {"order = a, b", "not of the form 'A before B'"},
        {"[callbacks a]", "unknown heading [callbacks a]"},
        {"[callback]", "unknown heading"},
        {"[callback a", "does not end with ]"},
        {"[callback a]\nexempt = yes", ":2: exempt: 'yes' is not a reason"},
        {"[callback a]\nexempt =", "'' is not a reason"},
        {"exempt = all of it", "valid only under a [callback]"},
        {"[path a]\norder = a before b", "valid only before the first heading"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_substring(check_with_config(2, cases[i][0]), cases[i][1]);
    expect_substring(run_check(2, "t --config missing"), "cannot read missing");
    expect_substring(run_check(2, "t --config ."), "Is a directory");
}

Test(config, last_matching_section_sets_the_budget)
{
    write_blocking_trace("t", "compress", 80);
    check_with_config(0, "[callback comp*]\nmax-block = 100ms");
    check_with_config(0, "[path *.c]\nmax-block = 100ms");
    expect_substring(
        check_with_config(
            1, "[path compress.c]\nmax-block = 1s\n[callback compress]\nmax-block = 60ms"),
        "loopscope.conf:3: note: the rule is set here");
    expect_substring(check_with_config(1, "[path press.c]\nmax-block = 1s"),
                     "unused override: [path press.c]");
    check_with_config(0, "max-block = 1s\nmax-wait = 5ms\n[callback heartbeat]\nmax-wait = 90ms");
}

Test(config, exemptions_print_their_reason_or_an_unused_warning)
{
    write_blocking_trace("t", "compress", 80);
    const char *out = check_with_config(0, "[callback compress]\nexempt = once a day, see #12\n\n"
                                           "[callback heartbeat]\nexempt = it was slow once");
    expect_substring(out, "exempt: once a day, see #12");
    expect_substring(out, "loopscope.conf:4: warning: unused exemption: [callback heartbeat]");
    expect_no_substring(out, "unused exemption: [callback compress]");
    expect_substring(check_with_config(3, "[process script*]\nexempt = a build tool"),
                     "saw no event loop but");
}

Test(config, search_stops_at_the_repository_root)
{
    write_blocking_trace("t", "compress", 80);
    write_file("loopscope.conf", "max-block = 1s");
    run_ok("mkdir -p .git deep/down other/.git");
    run_ok("env -C deep/down " CHECK "../../t");
    expect_status(run_command("env -C other " CHECK "../t"), 1);
}
