/* Results at sizes that take other code paths. The benchmarks measure their speed. */
#include "tests/support/trace_builder.h"

SUITE(scale);

enum {
    STALL_COUNT = 100,
    CAUSE_COUNT = 3,
};

static int get_stall_ms(int index)
{
    return 20 + index % 17;
}

/* The stalls are consecutive from time 0, and the causes alternate. */
static json_t *analyze_stalls_before_timer(int due_ms)
{
    static const char *const names[CAUSE_COUNT] = {"a", "b", "c"};
    struct trace_builder builder = trace_builder_open("t", "app");
    uint32_t delayed = trace_builder_add_timer(&builder, "delayed", due_ms);
    uint32_t causes[CAUSE_COUNT];
    int ms = 0;
    for (int i = 0; i < CAUSE_COUNT; i++)
        causes[i] = trace_builder_add_site(&builder, names[i], QUEUE_IMMEDIATE);
    for (int i = 0; i < STALL_COUNT; ms += get_stall_ms(i++))
        trace_builder_add_call(&builder, ms, ms + get_stall_ms(i), causes[i % CAUSE_COUNT],
                               PHASE_CHECK);
    trace_builder_add_call(&builder, ms, ms, delayed, PHASE_TIMERS);
    return trace_builder_get_report(&builder, ms, EVENT_CLOSE);
}

Test(scale, wait_is_attributed_exactly_across_many_stalls)
{
    for (int due_ms = 5; due_ms < 2600; due_ms += 211) {
        json_t *delay =
            get_json_path(analyze_stalls_before_timer(due_ms), "findings.callback=b.delayed.0");
        int count = 0;
        int worst_ms = 0;
        int total_ms = 0;
        for (int i = 0, end_ms = 0; i < STALL_COUNT; i++) {
            end_ms += get_stall_ms(i);
            int part_ms = i % CAUSE_COUNT == 1 ? CLAMP(end_ms - due_ms, 0, get_stall_ms(i)) : 0;
            count += part_ms > 0;
            worst_ms = MAX(worst_ms, part_ms);
            total_ms += part_ms;
        }
        expect_integer(delay, "count", count);
        expect_integer(delay, "worst_wait_ns", worst_ms * MS);
        expect_integer(delay, "total_wait_ns", total_ms * MS);
    }
}

Test(scale, streamed_json_matches_a_single_dump)
{
    analyze_stalls_before_timer(5);
    const char *const commands[] = {"report t", "report t --threshold 1s", "diff t t"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *text = run_ok(LOOPSCOPE " %s --json", commands[i]).out;
        json_auto_t *json = json_loads(text, 0, nullptr);
        g_autofree char *whole = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        cr_assert_str_eq(g_strchomp((char *)text), whole);
    }
}

static void write_unnamed_callbacks(const char *path, const int *run_ms, int count)
{
    struct trace_builder builder = trace_builder_open(path, "app");
    for (int i = 0; i < count; i++) {
        uint32_t site = trace_builder_add_site(&builder, "app+0x10", QUEUE_IMMEDIATE);
        trace_builder_add_call(&builder, 100 * i, 100 * i + run_ms[i], site, PHASE_CHECK);
        trace_builder_add_event(&builder, 100 * i + run_ms[i], EVENT_SLEEP, 0);
    }
    trace_builder_add_event(&builder, 100 * count, EVENT_CLOSE, 0);
    trace_builder_close(&builder);
}

Test(scale, unnamed_callbacks_are_paired_once)
{
    write_unnamed_callbacks("old", (int[]){1, 15, 8}, 3);
    write_unnamed_callbacks("new", (int[]){8, 1, 15, 1}, 4);
    json_t *changes = parse_json(run_ok(LOOPSCOPE " diff old new --json").out);
    cr_assert_eq(get_json_length(changes, "callbacks"), 1);
    expect_string(changes, "callbacks.0.run", "new");
}

static void write_repeated(FILE *file, int count, const char *before, const char *after)
{
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%d%s\n", before, i, after);
}

Test(scale, lint_rejects_more_flows_than_its_limit)
{
    FILE *file = fopen("a.c", "w");
    cr_assert_not_null(file);
    write_repeated(file, 5000, "void f", "(void);");
    fputs("void (*table[])(void) = {", file);
    write_repeated(file, 5000, "f", ",");
    fputs("};", file);
    write_repeated(file, 5000, "void call", "(int i) { table[i](); }");
    fclose(file);
    expect_substring(expect_status(run_command(PLAIN_LOOPSCOPE " lint a.c"), 2).err,
                     "limit of 20000000 propagation steps");
}

Test(scale, order_reports_reaching_its_race_limit)
{
    FILE *file = fopen("a.c", "w");
    cr_assert_not_null(file);
    fputs("#include <loopscope/loop.h>\n", file);
    write_repeated(file, 400, "void early", "(ls_loop *loop, void *arg) {}");
    write_repeated(file, 400, "void late", "(ls_loop *loop, void *arg) {}");
    fputs("void script(ls_loop *loop, void *arg) {", file);
    write_repeated(file, 400, "ls_set_timeout(loop, late", ", 0, 1);");
    write_repeated(file, 400, "ls_set_immediate(loop, early", ", 0);");
    fputs("} int main(void) { return ls_main(script, 0); }", file);
    fclose(file);
    json_t *prediction = parse_json(run_ok(PLAIN_LOOPSCOPE " order --json a.c").out);
    cr_assert_eq(get_json_length(prediction, "races"), 100000);
    cr_assert_eq(get_json_length(prediction, "undecided"), 1);
    expect_string(prediction, "undecided.0.kind", "search-cut-short");
}
