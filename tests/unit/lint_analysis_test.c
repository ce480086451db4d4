/* True and false positives of `lint`. */
#include "tests/support/lint_support.h"

SUITE(lint_analysis);

/* A line that ends in "// finds CALLBACK CALL, ..." must have those findings, and others none. */
static const char *parse_expected_findings(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *expected = g_ptr_array_new();
    for (int i = 0; lines[i]; i++) {
        const char *marker = strstr(lines[i], "// finds ");
        g_auto(GStrv) findings = g_strsplit(marker ? marker + strlen("// finds ") : "", ", ", -1);
        for (char **finding = findings; *finding; finding++)
            g_ptr_array_add(expected, g_strdup_printf("%s %d", *finding, i + 1));
    }
    return join_sorted_lines(expected);
}

static void expect_marked_findings(const char *name)
{
    g_autofree char *path = g_strdup_printf(SOURCE_DIR "/tests/unit/lint/%s.case", name);
    write_file("case.c", read_file(path));
    json_t *report = run_lint(1, "case.c -- $(pkg-config --cflags glib-2.0)");
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")),
                     parse_expected_findings(read_file(path)));
}

#define CASE(name)                                                                                 \
    Test(lint_analysis, name)                                                                      \
    {                                                                                              \
        expect_marked_findings(#name);                                                             \
    }

CASE(libuv)
CASE(libevent)
CASE(other_loops)
CASE(pointers)
CASE(descriptors)
CASE(branches)
CASE(floods)
CASE(c23)

static const char *get_call_path(json_t *finding)
{
    return defer_free(json_dumps(get_json_path(finding, "path"), JSON_COMPACT), free);
}

Test(lint_analysis, follows_tables_across_files_and_separates_static_functions)
{
    write_file("store.h",
               LINT_PRELUDE "typedef struct { cb save; } store; extern const store disk;\n"
                            "static inline void block(void) { sleep(1); }\n");
    write_file("store.c", "#include \"store.h\"\n"
                          "static void helper(void) { fsync(1); block(); }\n"
                          "static void save(void) { helper(); }\n"
                          "const store disk = {save};\n");
    write_file("main.c",
               "#include \"store.h\"\n"
               "static void helper(void) {}\n"
               "static void busy(void) { disk.save(); block(); }\n"
               "static void nonblocking(void) { helper(); }\n"
               "int main(void) { uv_idle_start(0, busy); uv_idle_start(0, nonblocking); }\n");
    json_t *report = run_lint(1, "main.c store.c");
    cr_assert_str_eq(summarize_findings(get_json_path(report, "findings")),
                     "busy fsync 2\nbusy sleep 3");
    cr_assert_str_eq(get_call_path(get_json_path(report, "findings.call=fsync")),
                     "[\"busy\",\"save\",\"helper\"]");
    cr_assert_str_eq(get_call_path(get_json_path(report, "findings.call=sleep")),
                     "[\"busy\",\"block\"]");
    expect_string(report, "findings.call=fsync.file", "store.c");
    expect_substring(run_ok(LINT "main.c -- -Dsleep=other").out,
                     "none of the files defines them: other");
}

Test(lint_analysis, handles_deep_chains_and_expressions)
{
    constexpr int depth = 10000;
    g_autoptr(GString) text = g_string_new(LINT_PRELUDE "int x; void f0(void) { x = sleep(1)");
    for (int i = 0; i < 3 * depth; i++)
        g_string_append(text, " + x");
    g_string_append(text, "; }\n");
    for (int i = 1; i <= depth; i++)
        g_string_append_printf(text, "void f%d(void) { f%d(); }\n", i, i - 1);
    g_string_append_printf(text, "int main(void) { uv_idle_start(0, f%d); }\n", depth);
    write_file("deep.c", text->str);
    cr_assert_eq(get_json_length(run_lint(1, "deep.c"), "findings.0.path"), (size_t)depth + 1);
}

enum {
    FUNCTION_COUNT = 60,
    UNREACHABLE = 1000,
};

struct graph {
    int distances[FUNCTION_COUNT][FUNCTION_COUNT];
    bool blocks[FUNCTION_COUNT];
};

/* Each call form has its own variables, so that it resolves to `callee` only. */
static void add_random_call(GRand *random, GString *body, int callee)
{
    static const char *const forms[] = {
        "f@();",
        "{ cb p = f@; if (x) p(); }",
        "{ static const struct ops o = {.run = f@}; const struct ops *p = &o; p->run(); }",
        "{ cb table[] = {0, f@}; table[x](); }",
        "{ struct ops o; o.run = x ? f@ : 0; (*o.run)(); }",
        "while (x) switch (x) { case 1: CALL(f@); }",
    };
    g_autofree char *number = g_strdup_printf("%d", callee);
    g_string_append(body, forms[g_rand_int_range(random, 0, G_N_ELEMENTS(forms))]);
    g_string_replace(body, "@", number, 0);
}

/* Function i is on line i + 1 of one of two files. Every fourth is a callback. */
static void write_random_program(GRand *random, struct graph *graph)
{
    g_autoptr(GString) header = g_string_new(
        LINT_PRELUDE "extern int x; struct ops { cb other, run; };\n#define CALL(f) f()\n");
    g_autoptr(GString) first = g_string_new(nullptr);
    g_autoptr(GString) second = g_string_new(nullptr);
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        GString *file = g_rand_boolean(random) ? first : second;
        graph->blocks[i] = g_rand_int_range(random, 0, 5) == 0;
        g_string_append_printf(header, "void f%d(void);\n", i);
        g_string_append_printf(file, "void f%d(void) { %s", i, graph->blocks[i] ? "sleep(1);" : "");
        for (int j = 0; j < FUNCTION_COUNT; j++) {
            bool calls = g_rand_int_range(random, 0, FUNCTION_COUNT * 2 / 3) == 0;
            graph->distances[i][j] = i == j ? 0 : calls ? 1 : UNREACHABLE;
            if (calls)
                add_random_call(random, file, j);
        }
        g_string_append_printf(file, i % 4 ? "}" : "} void add%d(void) { uv_idle_start(0, f%d); }",
                               i, i);
        g_string_append_c(first, '\n');
        g_string_append_c(second, '\n');
    }
    write_file("all.h", header->str);
    write_file("a.c", first->str);
    write_file("b.c", second->str);
}

static void compute_shortest_paths(struct graph *graph)
{
    for (int via = 0; via < FUNCTION_COUNT; via++)
        for (int i = 0; i < FUNCTION_COUNT; i++)
            for (int j = 0; j < FUNCTION_COUNT; j++)
                graph->distances[i][j] = MIN(graph->distances[i][j],
                                             graph->distances[i][via] + graph->distances[via][j]);
}

static const char *get_expected_summary(const struct graph *graph)
{
    GPtrArray *lines = g_ptr_array_new();
    for (int i = 0; i < FUNCTION_COUNT; i += 4)
        for (int j = 0; j < FUNCTION_COUNT; j++)
            if (graph->blocks[j] && graph->distances[i][j] < UNREACHABLE)
                g_ptr_array_add(lines, g_strdup_printf("f%d sleep %d", i, j + 1));
    return join_sorted_lines(lines);
}

Test(lint_analysis, finds_the_shortest_paths_in_random_programs)
{
    for (guint32 seed = 1; seed <= 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct graph graph;
        write_random_program(random, &graph);
        compute_shortest_paths(&graph);
        json_t *findings = get_json_path(run_lint(1, "a.c b.c -- -include all.h"), "findings");
        cr_assert_str_eq(summarize_findings(findings), get_expected_summary(&graph), "seed %u",
                         seed);
        for (size_t i = 0; i < json_array_size(findings); i++) {
            json_t *finding = json_array_get(findings, i);
            long callback = strtol(get_json_string(finding, "callback") + 1, nullptr, 10);
            cr_assert_eq((int)get_json_length(finding, "path"),
                         graph.distances[callback][get_json_integer(finding, "line") - 1] + 1);
        }
    }
}
