/* `loopscope order`, on small programs. */
#include "tests/support/lint_support.h"

SUITE(order);

static const char preamble[] =
    "#include <assert.h>\n#include <loopscope/file.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#include <string.h>\n#include <time.h>\n#include <unistd.h>\n"
    "#define CB(name) static void name(ls_loop *loop, void *arg)\n"
    "#define TIMEOUT(name, ms) ls_set_timeout(loop, name, arg, ms)\n"
    "#define IMMEDIATE(name) ls_set_immediate(loop, name, arg)\n"
    "#define JOB(work, name) ls_queue_work(loop, work, name, arg)\n"
    "CB(a) {} CB(b) {} CB(c) {} CB(script); static void idle(void *arg) {} static ls_id id;\n"
    "int main(void) { return ls_main(script, NULL); }\n";

enum {
    FIRST_LINE = 14,
};

struct example {
    const char *source;
    const char *order;
    const char *races;     /* "a/b a/c" */
    const char *undecided; /* their kinds */
};

static void write_program(const char *source)
{
    write_file("app.c", FORMAT("%s%s\n", preamble, source));
}

static json_t *predict_order(const char *arguments)
{
    return parse_json(run_ok(LOOPSCOPE " order --json %s", arguments).out);
}

/* Joins strings, pairs of strings, or the kinds of objects, with spaces. */
static const char *join_items(json_t *array)
{
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *item = json_array_get(array, i);
        g_string_append(text, i ? " " : "");
        if (json_is_array(item))
            g_string_append_printf(text, "%s/%s", get_json_string(item, "0"),
                                   get_json_string(item, "1"));
        else
            g_string_append(text, json_is_object(item) ? get_json_string(item, "kind")
                                                       : json_string_value(item));
    }
    return defer_free(g_string_free(text, false), g_free);
}

static void expect_list(json_t *root, const char *key, const char *expected, const char *source)
{
    const char *actual = join_items(get_json_path(root, key));
    cr_expect_str_eq(actual, expected ? expected : "", "%s: \"%s\" for\n%s", key, actual, source);
}

static void expect_examples(const struct example *examples)
{
    for (const struct example *example = examples; example->source; example++) {
        write_program(example->source);
        json_t *root = predict_order("app.c");
        if (example->order)
            expect_list(root, "order", example->order, example->source);
        expect_list(root, "races", example->races, example->source);
        expect_list(root, "undecided", example->undecided, example->source);
        cr_expect_eq(json_is_true(get_json_path(root, "certain")),
                     !example->races && !example->undecided);
    }
}

Test(order, sleeps_and_busy_waits_advance_the_clock)
{
    expect_examples((const struct example[]){
        {"CB(script) { IMMEDIATE(a); TIMEOUT(b, 900); TIMEOUT(c, 1100); sleep(1); }", "b a c"},
        {"CB(script) { IMMEDIATE(a); TIMEOUT(b, 20); TIMEOUT(c, 40);"
         "  nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL); }",
         "b a c"},
        {"static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t);"
         "  return t.tv_sec * 1e3 + t.tv_nsec / 1e6; }"
         "CB(script) { IMMEDIATE(a); TIMEOUT(b, 295); TIMEOUT(c, 305);"
         "  for (double end = now() + 300; now() < end;) ; }",
         "b a c"},
        {"CB(script) { struct { volatile int sums[2 + 1]; } s; IMMEDIATE(a); TIMEOUT(b, 290);"
         "  TIMEOUT(c, 310); for (clock_t start = clock(); clock() - start < 300000;)"
         "    for (int i = 0; i < 1000; i++) s.sums[0] += i; }",
         "b a c"},
        {"static void slow(void *arg) { usleep(50000); }"
         "CB(script) { JOB(slow, a); JOB(idle, b); TIMEOUT(c, 20); }",
         "b c a"},
        {"static void slow(void *arg) { usleep(50000); }" /* the fifth job waits for a thread */
         "CB(script) { for (int i = 0; i < 4; i++) JOB(slow, NULL); JOB(idle, a); TIMEOUT(b, 20); "
         "}",
         "b a"},
        {},
    });
}

Test(order, follows_counters_clears_and_pointers)
{
    expect_examples((const struct example[]){
        {"CB(repeat) { static int runs; if (++runs == 3) ls_clear(loop, id); }"
         "CB(script) { id = ls_set_interval(loop, repeat, 0, 20); TIMEOUT(a, 50); }",
         "repeat repeat a repeat"},
        {"struct plan { int left; ls_callback then; };"
         "CB(step) { struct plan *p = arg; if (p->left--) IMMEDIATE(step); else "
         "IMMEDIATE(p->then); }"
         "CB(script) { struct plan *p = arg = malloc(sizeof *p); *p = (struct plan){2, b};"
         "  IMMEDIATE(step); }",
         "step step step b"},
        {"CB(script) { id = TIMEOUT(a, 10); ls_unref(loop, TIMEOUT(b, 90)); TIMEOUT(c, 20);"
         "  ls_clear(loop, id); }",
         "c"},
        {"CB(stop) { ls_next_tick(loop, a, 0); ls_stop(loop); }"
         "CB(quit) { exit(0); } CB(script) { IMMEDIATE(stop); IMMEDIATE(quit); }",
         "stop"},
        {"CB(quit) { exit(0); } CB(script) { IMMEDIATE(quit); IMMEDIATE(a); }", "quit"},
        {"static int result; static void work(void *arg) { result = 7; }"
         "CB(done) { IMMEDIATE(result == 7 ? a : b); } CB(script) { JOB(work, done); }",
         "done a"},
        {"static _Atomic int over; static void work(void *arg) { usleep(50000); over = 1; }"
         "CB(check) { if (over) ls_clear(loop, id); }"
         "CB(script) { id = ls_set_interval(loop, check, 0, 20); JOB(work, NULL); }",
         "check check check"},
        {},
    });
}

Test(order, irrelevant_input_leaves_the_order_certain)
{
    expect_examples((const struct example[]){
        {"CB(script) { if (getenv(\"V\")) puts(\"v\"); assert(rand() >= 0); IMMEDIATE(a); }", "a"},
        {"#include <stddef.h>\nCB(script) { if (rand() < 0) unreachable(); IMMEDIATE(a); }", "a"},
        {"struct job { char name[8]; long sum; int delay; } job = {.delay = 30};"
         "static void work(void *arg) { for (long i = 0; i < 4000000000; i++) job.sum += i; }"
         "CB(done) { TIMEOUT(a, job.delay); TIMEOUT(b, 10); }"
         "CB(script) { snprintf(job.name, 8, \"%d\", rand()); JOB(work, done); }",
         "done b a"},
        {},
    });
}

Test(order, lists_the_races)
{
    expect_examples((const struct example[]){
        {"CB(script) { TIMEOUT(a, 0); IMMEDIATE(b); }", "b a", "b/a"},
        {"CB(done) { TIMEOUT(a, 0); IMMEDIATE(b); } CB(script) { JOB(idle, done); }", "done b a"},
        {"CB(script) { JOB(idle, a); JOB(idle, b); }", "a b", "a/b"},
        {"static void work(void *arg) { getchar(); } CB(script) { JOB(work, a); TIMEOUT(b, 5000); "
         "}",
         "a b", "a/b"},
        {"static void work(void *arg) { for (volatile long i = 0; i < 1e9; i++) ; }"
         "CB(script) { for (int i = 0; i < 2; i++) JOB(work, a); TIMEOUT(b, 50); }",
         "a a b", "a/a a/b"},
        {"CB(script) { IMMEDIATE(a); TIMEOUT(b, 50); system(\"true\"); }", "a b", "a/b"},
        {"static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
         "CB(script) { IMMEDIATE(a); TIMEOUT(b, 50); fib(45); }",
         "a b", "a/b"},
        {"CB(script) { TIMEOUT(a, rand()); TIMEOUT(b, 50); }", "a b", "a/b", "delay"},
        {"static void on_read(ls_loop *loop, int status, const char *data, size_t size, void *arg)"
         "{ ls_clear(loop, id); }"
         "CB(script) { id = TIMEOUT(a, 100); ls_read_file(loop, \"x\", on_read, 0); }",
         "on_read", "on_read/a"},
        {},
    });
}

Test(order, reports_why_it_is_undecided)
{
    expect_examples((const struct example[]){
        {"CB(script) { if (getenv(\"A\")) IMMEDIATE(a); else IMMEDIATE(b); }", "a",
         .undecided = "branch"},
        {"CB(script) { int x = 0; if (rand()) x = 1; if (!rand() && !x) IMMEDIATE(a); }", "a",
         .undecided = "branch"},
        {"CB(script) { if (time(NULL) % 2) IMMEDIATE(a); }", .undecided = "clock"},
        {"void start(ls_loop *); CB(script) { start(loop); IMMEDIATE(a); }", "a",
         .undecided = "unknown-code"},
        {"static ls_loop *saved; void notify(void) { ls_next_tick(saved, b, 0); } void start(void);"
         "CB(script) { saved = loop; start(); }",
         "", .undecided = "unknown-code"},
        {"extern ls_callback hook; CB(script) { IMMEDIATE(hook); }", "",
         .undecided = "unknown-function"},
        {"CB(script) { IMMEDIATE(a); ls_clear(loop, rand()); }", "a", .undecided = "unknown-id"},
        {"static void ready(ls_loop *loop, int fd, int events, void *arg) {}"
         "CB(script) { ls_watch(loop, 0, LS_READABLE, ready, 0); }",
         "", .undecided = "outside-event"},
        {"static int stop; static void work(void *arg) { usleep(50000); if (stop) sleep(1); }"
         "CB(cancel) { stop = 1; } CB(script) { JOB(work, a); TIMEOUT(cancel, 10); }",
         "cancel a", .undecided = "shared-data"},
        {"CB(last) { ls_unref(loop, IMMEDIATE(a)); } CB(script) { TIMEOUT(last, 9); }", "last a",
         .undecided = "libuv"},
        {"#include <stddef.h>\nCB(script) { IMMEDIATE(a); unreachable(); }", "",
         .undecided = "crash"},
        {"CB(script) { _BitInt(90) big = 1; if (big << 70) IMMEDIATE(a); }", "a",
         .undecided = "branch"},
        {"#define SIZE 4\nCB(script) { int bytes[] = {0,\n#embed __FILE__ limit(SIZE)\n};"
         "  if (bytes[1]) IMMEDIATE(a); }",
         "a", .undecided = "branch"},
        {"CB(script) { IMMEDIATE(a); *(int *)arg = 1; }", "", .undecided = "crash"},
        {},
    });
}

Test(order, always_terminates)
{
    expect_examples((const struct example[]){
        {"CB(script) { ls_set_interval(loop, a, 0, 10); }", .undecided = "too-many-calls"},
        {"CB(script) { IMMEDIATE(a); for (;;) ; }", "", .undecided = "endless-loop"},
        {"CB(script) { again: goto again; }", "", .undecided = "too-many-steps"},
        {"static void recurse(ls_loop *loop) { ls_clear(loop, 0); recurse(loop); }"
         "CB(script) { recurse(loop); }",
         "", .undecided = "long-loop"},
        {},
    });
}

Test(order, text_has_rules_flips_and_locations)
{
    write_program("CB(script) { ls_set_timeout(loop, a, \"\\033[2J\\xff\", 0); IMMEDIATE(b);\n"
                  "  if (getenv(\"C\")) return; ls_next_tick(loop, c, 0); }");
    const char *text = run_ok(LOOPSCOPE " order app.c").out;
    expect_substring(text, "app.c: 3 callbacks, 1 race, 1 undecided case.");
    expect_substring(text, "queue priority\n");
    expect_substring(text, "phase, in a race\n");
    expect_substring(text, "can come first if the loop is delayed");
    expect_substring(text, "app.c:15: This condition depends on getenv");
    cr_assert(!strchr(text, '\033') && g_utf8_validate(text, -1, nullptr));
    json_t *root = predict_order("app.c");
    expect_integer(root, "steps.name=a.line", FIRST_LINE);
    expect_string(root, "steps.name=a.queue", "timers");
    expect_string(root, "steps.name=c.rule", "queue priority");
}

Test(order, reads_windows_files_and_takes_flags)
{
    write_program("#define TWICE(x) \\\n ((x) + (x))\n"
                  "CB(script) { TIMEOUT(a, TWICE(DELAY)); TIMEOUT(b, 30); }");
    run_ok("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' app.c");
    cr_assert_str_eq(join_items(get_json_path(predict_order("app.c -- -DDELAY=10"), "order")),
                     "a b");
    cr_assert_str_eq(join_items(get_json_path(predict_order("app.c -- -DDELAY=20"), "order")),
                     "b a");
}

Test(order, takes_gcc_flags_and_names_the_unused)
{
    write_program("CB(script) { char text[8]; snprintf(text, 8, \"%d\", 1); printf(\"%s\", text);\n"
                  "  int delays[] = {0,\n#embed <delay.bin>\n};"
                  "  TIMEOUT(a, DELAY * __AES__); TIMEOUT(b, delays[2]); }");
    run_ok("mkdir data");
    write_file("data/delay.bin", "\n\036");
    write_file("outer.rsp", "-fanalyzer -maes @inner.rsp --embed-dir=data -fplan9-extensions");
    write_file("inner.rsp", "-O2 -Wp,-D_FORTIFY_SOURCE=2,-MMD,app.d,-DDELAY=40");
    struct command_result result = run_ok(LOOPSCOPE " order --json app.c -- @outer.rsp");
    expect_list(parse_json(result.out), "order", "b a", "app.c");
    cr_assert(json_is_true(get_json_path(parse_json(result.out), "certain")));
    cr_assert_str_eq(
        result.err,
        "loopscope: warning: flag -fplan9-extensions is not used: libclang has no equivalent\n");
    cr_assert_not(g_file_test("app.d", G_FILE_TEST_EXISTS));
}

Test(order, reads_code_from_before_c23)
{
    write_program("typedef int bool; static bool add(x, y) int x, y; { return x + y; }"
                  "CB(script) { TIMEOUT(a, add(10, 30)); TIMEOUT(b, 20); }");
    expect_list(predict_order("app.c"), "order", "b a", "app.c");
}

Test(order, fits_in_a_limited_address_space)
{
    write_program("CB(script) { IMMEDIATE(a); }");
    struct command_result result = run_ok(WITH_LIMITED_ADDRESS_SPACE("order --json app.c"));
    expect_list(parse_json(result.out), "order", "a", "app.c");
}

Test(order, invalid_input_is_an_error)
{
    static const char *const cases[][2] = {
        {"int main(void) { return }", "app.c:1"},
        {"int helper(void) { return 0; }", "app.c has no main()"},
        {"int main(void) { return 0; }", "does not reach ls_main()"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("app.c", cases[i][0]);
        expect_substring(expect_status(run_command(LOOPSCOPE " order app.c"), 2).err, cases[i][1]);
    }
    expect_substring(expect_status(run_command(LOOPSCOPE " order absent.c"), 2).err, "absent.c");
    expect_substring(expect_status(run_command(LOOPSCOPE " order"), 2).err, "needs one C file");
}

Test(order, matches_the_compiled_program)
{
    json_t *root = predict_order(SOURCE_DIR "/tests/programs/order_language.c");
    char *actual = defer_free(g_strdup(run_ok(PROGRAM("order_language")).out), g_free);
    cr_assert_str_eq(join_items(get_json_path(root, "undecided")), "");
    cr_assert_gt(get_json_length(root, "order"), 300);
    cr_assert_str_eq(join_items(get_json_path(root, "order")), g_strchomp(actual));
}

Test(order, json_escapes_control_characters)
{
    write_program("CB(script) { ls_set_immediate(loop, a, \"\\302\\233 2J\"); }");
    cr_assert(g_str_is_ascii(run_ok(LOOPSCOPE " order --json app.c").out));
    expect_string(predict_order("app.c"), "steps.0.argument", "\302\233 2J");
}
