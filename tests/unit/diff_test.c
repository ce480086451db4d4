#include "analyzer/check/baseline.h"
#include "analyzer/model/function_identity.h"
#include "tests/support/check_support.h"

SUITE(diff);

static const char *get_text_diff(void)
{
    return run_ok(LOOPSCOPE " diff old new").out;
}

static json_t *get_json_diff(void)
{
    return parse_json(run_ok(LOOPSCOPE " diff old new --json").out);
}

Test(diff, similar_runs_have_no_changes)
{
    write_blocking_trace("old", "compress", 80);
    write_blocking_trace("new", "compress", 90);
    json_t *changes = get_json_diff();
    cr_assert_eq(get_json_length(changes, "findings"), 0);
    cr_assert_eq(get_json_length(changes, "callbacks"), 0);
    cr_assert_eq(get_json_length(changes, "order"), 0);
    expect_substring(
        get_text_diff(),
        "Findings: no change.\n\nWait: no change.\n\nRun time: no change.\n\nOrder: no change.\n");
}

Test(diff, slower_callback_changes_run_time_finding_and_wait)
{
    write_blocking_trace("old", "compress", 30);
    write_blocking_trace("new", "compress", 200);
    json_t *changes = get_json_diff();
    expect_string(changes, "findings.0.change", "worse");
    expect_string(changes, "callbacks.name=compress.run", "worse");
    expect_string(changes, "callbacks.name=compress.wait", "same");
    expect_string(changes, "callbacks.name=heartbeat.wait", "worse");
    expect_integer(changes, "callbacks.name=heartbeat.new.wait_ns.max", 200 * MS);
    expect_substring(get_text_diff(), "worse  timer heartbeat  1 -> 1  30.0 ms -> 200 ms");
    expect_substring(run_ok(LOOPSCOPE " diff new old").out, "better  blocking-cpu  compress");
}

Test(diff, added_and_removed_items_are_listed)
{
    write_blocking_trace("old", "compress", 80);
    write_blocking_trace("new", "encrypt", 80);
    json_t *changes = get_json_diff();
    expect_string(changes, "findings.change=new.new.callback", "encrypt");
    expect_string(changes, "findings.change=gone.old.callback", "compress");
    expect_string(changes, "callbacks.name=compress.run", "gone");
    cr_assert_eq(get_json_length(changes, "order"), 0);
}

static void write_order(const char *path, const char *letters)
{
    struct trace_builder builder = trace_builder_open(path, "app");
    trace_builder_add_site(&builder, "main", QUEUE_MAIN);
    for (int i = 0; letters[i]; i++)
        trace_builder_add_timer_call(
            &builder, trace_builder_add_site(&builder, (char[]){letters[i], 0}, QUEUE_TIMERS), i,
            i);
    trace_builder_close_at(&builder, 100);
}

Test(diff, order_change_is_reported_as_minimal_moves)
{
    static const struct {
        const char *old_calls, *new_calls, *first, *second;
        int call;
    } cases[] = {
        {"ab", "ba", "b", "a", 1},         {"abcde", "eabcd", "e", "a", 1},
        {"abcde", "bcdea", "e", "a", 1},   {"ababab", "abbaab", "b", "a", 2},
        {"ababab", "bababa", "b", "a", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_order("old", cases[i].old_calls);
        write_order("new", cases[i].new_calls);
        json_t *changes = get_json_diff();
        cr_assert_eq(get_json_length(changes, "order"), 1, "%s", get_text_diff());
        expect_string(changes, "order.0.first.name", cases[i].first);
        expect_string(changes, "order.0.second.name", cases[i].second);
        expect_integer(changes, "order.0.first.call", cases[i].call);
        expect_integer(changes, "order.0.second.call", cases[i].call);
    }
}

Test(diff, added_calls_are_not_an_order_change)
{
    write_order("old", "aab");
    write_order("new", "axaaab");
    cr_assert_eq(get_json_length(get_json_diff(), "order"), 0);
}

Test(diff, text_numbers_only_the_calls_after_the_first)
{
    write_order("old", "abab");
    write_order("new", "baba");
    expect_substring(get_text_diff(), "Order:\n  b (timers) now starts before a (timers)\n");
    write_order("new", "abba");
    expect_substring(get_text_diff(), "b (timers, call 2) now starts before a (timers, call 2)\n");
}

Test(diff, two_traces_are_required)
{
    write_blocking_trace("old", "compress", 80);
    expect_substring(expect_status(run_command(LOOPSCOPE " diff old"), 2).err, "two traces");
    expect_substring(expect_status(run_command(LOOPSCOPE " diff old new"), 2).err, "new");
}

static bool matches_baseline(struct frame old, struct frame new)
{
    old.language = new.language = "javascript";
    g_auto(match_key_t) old_key = match_key_create_for_frame("run", &old);
    g_auto(match_key_t) new_key = match_key_create_for_frame("run", &new);
    g_autoptr(baseline_t) baseline = baseline_new(nullptr);
    baseline_add(baseline, &old_key, 1, nullptr);
    return baseline_match(baseline, &new_key);
}

Test(diff, baseline_from_before_source_maps_matches_mapped_frames)
{
    struct frame minified = {"a", "/dist/main.js", 1, .defined_at = 1};
    struct frame named = {"parse",         "/src/a.ts", 7,
                          .defined_at = 7, .column = 3, .generated_name = "a"};
    cr_assert(matches_baseline(minified, named));
    minified.column = 40; /* a minifier's names are not stable between two mapped builds */
    cr_assert_not(matches_baseline(minified, named));

    struct frame old = {ANONYMOUS_FUNCTION, "/dist/main.js", 4, .text = "f((x) => {",
                        .defined_at = 4};
    struct frame new = {ANONYMOUS_FUNCTION,      "/src/a.ts",     7,
                        .text = "f((x: T) => {", .defined_at = 7, .column = 3};
    cr_assert_not(matches_baseline(old, new));
    new.generated_name = ANONYMOUS_FUNCTION;
    cr_assert(matches_baseline(old, new));
}

Test(diff, anonymous_functions_of_one_line_are_distinct)
{
    struct frame first = {ANONYMOUS_FUNCTION, "/main.js", 1, .defined_at = 1, .defined_column = 9};
    struct frame second = first;
    second.column = 70;
    cr_assert(frames_share_function(&first, &second));
    second.defined_column = 60;
    cr_assert_not(frames_share_function(&first, &second));
}
