/* GCC's command lines, language standards, and files that do not parse. */
#include "tests/support/lint_support.h"

SUITE(lint_flags);

#define BLOCKING_PROGRAM                                                                           \
    LINT_PRELUDE "void tick(void) { sleep(1); } int main(void) { return uv_idle_start(0, tick); "  \
                 "}\n"

static void write_database(const char *command)
{
    write_file(
        "compile_commands.json",
        FORMAT("[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"%s -c a.c\"}]", command));
}

/* Returns standard error. */
static const char *expect_finding(const char *arguments)
{
    struct command_result result = expect_status(run_command(LINT "--json %s", arguments), 1);
    cr_assert_str_eq(summarize_findings(get_json_path(parse_json(result.out), "findings")),
                     "tick sleep 2");
    return result.err;
}

/* The preprocessor condition must hold with `flags`, both after -- and in a database. */
static void expect_condition(const char *flags, const char *condition)
{
    write_file("a.c", FORMAT(BLOCKING_PROGRAM "#if !(%s)\n#error %s\n#endif\n", condition, flags));
    write_database(FORMAT("ccache gcc %s", flags));
    cr_assert_str_empty(expect_finding(FORMAT("a.c -- %s", flags)), "with %s", flags);
    cr_assert_str_empty(expect_finding("-p ."), "with %s", flags);
}

Test(lint_flags, selects_the_standard_as_gcc_does)
{
    static const char *const cases[][2] = {
        {"", "__STDC_VERSION__ == 202311 && !__STRICT_ANSI__"},
        {"-std=c++20", "__STDC_VERSION__ == 202311"},
        {"-ansi", "!__STDC_VERSION__ && __STRICT_ANSI__"},
        {"-std=c11 --std gnu99", "__STDC_VERSION__ == 199901"},
        {"-std=c2x", "__STDC_VERSION__ == 202311 && __STRICT_ANSI__"},
        {"-std=iso9899:2024", "__STDC_VERSION__ == 202311"},
        {"-std=gnu2y", "__STDC_VERSION__ > 202311"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_condition(cases[i][0], cases[i][1]);
}

Test(lint_flags, reads_code_from_before_c23)
{
    write_file("a.c",
               BLOCKING_PROGRAM "typedef int bool; int f(); int g(x) int x; { return f(x); }\n");
    expect_substring(expect_finding("a.c"), "Read as gnu17, since they do not parse as gnu23: a.c");
    write_database("/usr/bin/x86_64-linux-gnu-gcc-12");
    cr_assert_str_empty(expect_finding("-p ."));
    expect_substring(expect_status(run_command(LINT "a.c -- -std=c23"), 2).err, "a.c:3:");
}

Test(lint_flags, applies_the_flags_that_change_the_source)
{
    static const char *const cases[][2] = {
        {"-Wp,-DA=1,-MMD,a.d,-D,B=2,-UC -DC", "A == 1 && B == 2 && !defined C"},
        {"-Xpreprocessor -D -Xpreprocessor A --define-macro B=2", "A && B == 2"},
        {"-include include/a.h", "FROM_HEADER"},
        {"-Wp,-imacros,a.h --include-directory=include", "FROM_HEADER"},
        {"--sysroot=root", "__has_include(<b.h>) && !__has_include(<stdio.h>)"},
        {"-funsigned-char -O2 -fopenmp", "__CHAR_UNSIGNED__ && __OPTIMIZE__ && _OPENMP"},
#ifdef __x86_64__
        {"-maes -march=x86-64-v3 -mno-fma", "__AES__ && __AVX2__ && !__FMA__"},
        {"-march=i686 -m32 -mpreferred-stack-boundary=2 -mindirect-branch=thunk", "__i686__"},
#endif
    };
    run_ok("mkdir -p include root/usr/include");
    write_file("include/a.h", "#define FROM_HEADER 1\n");
    write_file("include/a.h.gch", "gpch");
    write_file("root/usr/include/b.h", "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_condition(cases[i][0], cases[i][1]);
}

Test(lint_flags, drops_the_other_flags_silently_and_writes_no_file)
{
    run_ok("mkdir out");
    expect_condition("-fanalyzer -fconserve-stack -flto=auto -fhardened -fno-tree-vrp -g3 -pipe "
                     "--param ssp-buffer-size=4 -Werror -Wlogical-op -Wa,--noexecstack -Wl,-z,now "
                     "-specs=/usr/share/dpkg/no-pie-compile.specs -Xlinker -DA -save-temps=obj "
                     "-MD -MT -DA -MF out/a.d -MJ out/a.json -Wp,-MD,out/b.d -ftime-trace=out/t "
                     "-aux-info out/aux -o out/a.o",
                     "!defined A");
    cr_assert_str_empty(run_ok("ls out").out);
}

Test(lint_flags, names_the_flags_that_it_cannot_use)
{
    static const char *const flags[] = {"-fplan9-extensions",
                                        "-fplugin=./absent.so",
                                        "-march=absent",
                                        "-specs=nano.specs",
                                        "-fexec-charset=IBM1047",
                                        "-fabsent",
                                        "--absent",
                                        "DNAME"};
    write_file("a.c", BLOCKING_PROGRAM);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        expect_substring(expect_finding(FORMAT("a.c -- %s", flags[i])),
                         FORMAT("flag %s is not used", flags[i]));
}

Test(lint_flags, expands_nested_response_files)
{
    run_ok("mkdir flags");
    write_file("flags/outer",
               "\xef\xbb\xbf-DA=1\r\n\"@flags/in ner\" @flags/empty\r\n@flags/empty -D\r\n");
    write_file("flags/in ner", "'-DB=1 + 1' -DC=1\\ +\\ 2");
    write_file("flags/empty", "\r\n");
    expect_condition("@flags/outer E=4", "A == 1 && B == 2 && C == 3 && E == 4");
}

Test(lint_flags, rejects_invalid_flags)
{
    static const char *const cases[][2] = {
        {"-std=c77", "flag -std=c77 names no C standard"},
        {"-I", "flag -I needs a value"},
        {"-x c++", "flag -x c++ selects a language other than C"},
        {"@absent", "@absent: cannot read absent"},
        {"@first", "response file first includes itself"},
        {"@unclosed", "unclosed ends inside a quotation"},
    };
    write_file("a.c", BLOCKING_PROGRAM);
    write_file("first", "@second");
    write_file("second", "@first");
    write_file("unclosed", "-DA='1");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_substring(expect_status(run_command(LINT "a.c -- %s", cases[i][0]), 2).err,
                         cases[i][1]);
}

Test(lint_flags, names_what_libclang_cannot_read)
{
    static const char *const cases[][2] = {
        {"void f(void) { void g(void) {} }", "nested functions"},
        {"int *f(void) { return (static int[]){1}; }", "storage class in a compound literal"},
        {"void f(void) { outer: for (;;) for (;;) break outer; }", "named loops"},
        {"int f(x) int x; { return x; }", "old-style definition"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("a.c", cases[i][0]);
        expect_substring(expect_status(run_command(LINT "a.c -- -std=gnu2y"), 2).err, cases[i][1]);
    }
}

Test(lint_flags, analyses_the_other_files_when_one_does_not_parse)
{
    write_file("a.c", BLOCKING_PROGRAM);
    write_file("broken.c", "int f( {\n");
    json_t *report = run_lint(2, "broken.c a.c absent.c --sarif s.json --junit j.xml");
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")), "tick sleep 2");
    expect_integer(report, "files", 1);
    expect_substring(get_json_string(report, "errors.0.message"),
                     "cannot parse broken.c: broken.c:1:");
    expect_string(report, "errors.1.file", "absent.c");
    run_ok("node " SOURCE_DIR "/tests/support/validate-sarif.cjs s.json");
    json_t *sarif = parse_json(read_file("s.json"));
    expect_string(sarif, "runs.0.results.0.ruleId", "sleep");
    cr_assert(json_is_false(get_json_path(sarif, "runs.0.invocations.0.executionSuccessful")));
    expect_substring(read_file("j.xml"), "failures=\"1\" errors=\"2\"");
    expect_substring(expect_status(run_command(LINT "broken.c a.c"), 2).out,
                     "NO VERDICT: 1 error, 1 callback in 1 file; 1 file not analysed.");
}

Test(lint_flags, invalid_database_command_fails_only_its_file)
{
    write_file("a.c", "int a;\n");
    write_file("b.c", "int b;\n");
    write_file("compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc @absent a.c\"},"
               "{\"directory\": \".\", \"file\": \"c.c\", \"command\": \"cc 'c.c\"},"
               "{\"directory\": \".\", \"file\": \"b.c\", \"command\": \"cc b.c\"}]");
    json_t *report = run_lint(2, "-p .");
    expect_integer(report, "files", 1);
    expect_substring(get_json_string(report, "errors.0.message"), "@absent: cannot read");
    expect_substring(get_json_string(report, "errors.1.message"), "the entry for c.c is invalid");
}

Test(lint_flags, survives_a_limited_address_space_and_a_stack_overflow)
{
    g_autofree char *operators = g_strnfill(2'000'000, '!');
    write_file("a.c", BLOCKING_PROGRAM);
    write_file("deep.c", FORMAT("int f(int x) { return %sx; }\n", operators));
    struct command_result result =
        expect_status(run_command(WITH_LIMITED_ADDRESS_SPACE("lint --json deep.c a.c")), 2);
    json_t *report = parse_json(result.out);
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")), "tick sleep 2");
    expect_substring(get_json_string(report, "errors.0.message"), "nested too deeply");
}
