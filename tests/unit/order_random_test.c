/* Compares predictions with real runs of the random programs that tests/runtime generates. */
#include "tests/runtime/program.h"
#include "tests/support/support.h"

SUITE(order_random);

enum {
    UNIT_MS = 4,
    DELAY_POSITION_COUNT = 24,
};

/* $N is the callback's name, and $T the time in milliseconds. */
static const char *const statements[][2] = {
    {"timeout", "$N_id = ls_set_timeout(loop, $N, 0, $T);"},
    {"interval", "$N_id = ls_set_interval(loop, $N, 0, $T);"},
    {"immediate", "$N_id = ls_set_immediate(loop, $N, 0);"},
    {"tick", "ls_next_tick(loop, $N, 0);"},
    {"microtask", "ls_queue_microtask(loop, $N, 0);"},
    {"job", "ls_queue_work(loop, idle, $N, 0); usleep(3000);"},
    {"clear", "ls_clear(loop, $N_id);"},
    {"unref", "ls_unref(loop, $N_id);"},
    {"sleep", "usleep($T * 1000);"},
};

struct source {
    GString *declarations;
    GString *functions;
    int program;
};

static void add_statement(GString *body, json_t *step, const char *name)
{
    g_autofree char *ms = g_strdup_printf("%ld", get_json_integer(step, "units") * UNIT_MS);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        if (g_str_equal(statements[i][0], get_json_string(step, "do")))
            g_string_append(body, statements[i][1]);
    g_string_replace(body, "$N", name, 0);
    g_string_replace(body, "$T", ms, 0);
}

static void add_function(struct source *source, const char *name, json_t *steps, const char *start)
{
    g_autoptr(GString) body = g_string_new(start);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *step = json_array_get(steps, i);
        g_autofree char *inner =
            g_strdup_printf("p%d_%ld", source->program, get_json_integer(step, "name"));
        g_autofree char *first = g_strdup_printf(
            "puts(__func__); static int runs; if (runs++) return ls_clear(loop, %s_id);", inner);
        add_statement(body, step, inner);
        if (!g_strv_contains((const char *[]){"clear", "unref", "sleep", nullptr},
                             get_json_string(step, "do")))
            add_function(source, inner, json_object_get(step, "body"), first);
    }
    g_string_append_printf(source->declarations, "static ls_id %s_id;\n", name);
    g_string_append_printf(source->functions, "static void %s(ls_loop *loop, void *arg) { %s }\n",
                           name, body->str);
}

/* Writes all programs to one file, so that it is compiled once. SCRIPT selects the program. */
static void write_programs(uint32_t seed, int count)
{
    g_autoptr(GString) text = g_string_new("#include <loopscope/loop.h>\n#include <stdio.h>\n"
                                           "#include <unistd.h>\nstatic void idle(void *arg) {}\n");
    g_autoptr(GString) functions = g_string_new(nullptr);
    g_autoptr(GString) table = g_string_new(nullptr);
    for (int i = 0; i < count; i++) {
        json_auto_t *program = program_generate(seed, i);
        g_autofree char *name = g_strdup_printf("script%d", i);
        add_function(&(struct source){text, functions, i}, name, program, "");
        g_string_append_printf(table, "%s, ", name);
    }
    g_string_append_printf(text,
                           "%sls_callback scripts[] = {%s};\n"
                           "int main(int argc, char **argv) { return ls_main(SCRIPT, 0); }\n",
                           functions->str, table->str);
    write_file("random.c", text->str);
}

static const char *join_lines(json_t *names)
{
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < json_array_size(names); i++)
        g_string_append_printf(text, "%s\n", json_string_value(json_array_get(names, i)));
    return defer_free(g_string_free(text, false), g_free);
}

/* One shell runs all positions, because a fork of the sanitized test process is slow. */
static void expect_order_with_delays(int number, const char *predicted)
{
    const char *out =
        run_ok("sh -ec 'for i in $(seq %d); do DELAYED_READ=$i ./random %d; printf ,; done'",
               DELAY_POSITION_COUNT, number)
            .out;
    GStrv orders = defer_free(g_strsplit(out, ",", -1), (GDestroyNotify)g_strfreev);
    for (int i = 0; i < DELAY_POSITION_COUNT; i++)
        cr_assert_str_eq(predicted, orders[i], "program %d has a race at clock read %d", number,
                         i + 1);
}

/* Returns whether the prediction is certain. If it is, no injected delay may change the order. */
static bool check_program(int number)
{
    json_t *root =
        parse_json(run_ok(LOOPSCOPE " order --json random.c -- -DSCRIPT=script%d", number).out);
    const char *predicted = join_lines(get_json_path(root, "order"));
    bool is_certain = json_is_true(get_json_path(root, "certain"));
    const char *actual = run_ok("./random %d", number).out;
    cr_assert_str_eq(predicted, actual, "program %d: predicted\n%sbut ran\n%s", number, predicted,
                     actual);
    if (is_certain)
        expect_order_with_delays(number, predicted);
    return is_certain;
}

Test(order_random, predictions_match_the_runtime)
{
    int count = (int)get_env_unsigned("LOOPSCOPE_TEST_CASES", 16), certain_count = 0;
    write_programs(get_env_unsigned("LOOPSCOPE_TEST_SEED", 1), count);
    compile_program("cc -w -include " SOURCE_DIR "/tests/programs/fake_clock.h "
                    "'-DSCRIPT=scripts[atoi(argv[1])]'",
                    "random.c", "random");
    for (int i = 0; i < count; i++)
        certain_count += check_program(i);
    expect_between(certain_count, 1, count - 1);
}
