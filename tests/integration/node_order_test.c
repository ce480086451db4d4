/* The names of Node's callbacks and promise reactions, and what `explain` says of their order. */
#include "tests/support/explain_support.h"
#include "tests/support/nodes.h"

SUITE(node_order);

static const char omission_note[] = "Promise reactions (then, await) were not recorded";

static json_t *find_call(json_t *calls, int64_t id)
{
    cr_assert_lt(id - 1, (int64_t)json_array_size(calls));
    return json_array_get(calls, id - 1);
}

/* "NAME FILE:LINE" */
static const char *format_call(json_t *call)
{
    return FORMAT("%s %s", get_json_string(call, "name"),
                  strrchr(get_json_string(call, "location"), '/') + 1);
}

/* The fixture logs the name and line of each reaction, and schedules markCall() from it. */
static void expect_reaction_names(const char *launcher, const char *node, const char *arguments)
{
    struct command_result result =
        run_ok("%s record -o t --promises -- %s --expose-gc %s", launcher, node, arguments);
    g_auto(GStrv) lines = g_strsplit(result.out, "\n", 0);
    json_t *calls = get_json_calls("t");
    char **line = lines;
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const char *name = get_json_string(json_array_get(calls, i), "name");
        cr_assert_str_neq(name, "neverCalled");
        if (!g_str_equal(name, "markCall"))
            continue;
        json_t *parent = find_call(calls, get_json_integer(json_array_get(calls, i), "parent"));
        const char *actual = format_call(parent);
        cr_assert_str_eq(actual, *line, "%s: %s is not %s", node, actual, *line);
        line++;
    }
    cr_assert(line > lines && !**line, "%s has no record", *line);
}

Test(node_order, reactions_are_named_by_their_handler_or_await)
{
    FOR_EACH_NODE (node)
        expect_reaction_names(LOOPSCOPE, *node, NODE_FIXTURE("reaction_names.mjs") " 100");
}

Test(node_order, reactions_are_named_without_ebpf)
{
    FOR_EACH_NODE (node)
        expect_reaction_names(WITHOUT_EBPF LOOPSCOPE, *node,
                              NODE_FIXTURE("reaction_names.mjs") " 100");
}

Test(node_order, awaits_are_named_in_each_compiler_tier)
{
    FOR_EACH_NODE (node) {
        expect_reaction_names(LOOPSCOPE, *node,
                              "--always-sparkplug " NODE_FIXTURE("reaction_names.mjs") " 100");
        expect_reaction_names(
            LOOPSCOPE, *node,
            "--interpreted-frames-native-stack " NODE_FIXTURE("reaction_names.mjs") " 100");
        expect_reaction_names(
            LOOPSCOPE, *node,
            "--no-concurrent-recompilation --compact-on-every-full-gc " NODE_FIXTURE(
                "reaction_names.mjs") " 20000");
    }
}

Test(node_order, reactions_in_a_minified_bundle_have_their_original_lines)
{
    write_file("app.ts", "export async function loadUser(id: number) {\n"
                         "  await Promise.all([id]);\n"
                         "  await { then: (resolve: () => void) => resolve() };\n"
                         "}\n"
                         "loadUser(1).then(function onUser() { return loadUser(2); });\n");
    run_ok(SOURCE_DIR "/node_modules/.bin/esbuild app.ts --bundle --minify --sourcemap "
                      "--platform=node --outfile=bundle.js");
    FOR_EACH_NODE (node) {
        run_ok(LOOPSCOPE " record -o t --promises -- %s bundle.js", *node);
        json_t *calls = get_json_calls("t");
        g_autoptr(GString) steps = g_string_new(nullptr);
        for (size_t i = 1; i <= 5; i++)
            g_string_append_printf(steps, "%s, ", format_call(json_array_get(calls, i)));
        cr_assert_str_eq(steps->str,
                         "Promise.all app.ts:2, loadUser app.ts:2, (thenable) app.ts:3, "
                         "loadUser app.ts:3, onUser app.ts:5, ",
                         "%s", steps->str);
        expect_substring(run_explain("'(thenable)' '(thenable)'"), "(thenable) (app.ts:3)");
    }
}

/* Node 26.15 evaluates an entry module without a top-level await outside any microtask. */
static void expect_tick_order(const char *node, const char *options, const char *file,
                              const char *last_line)
{
    write_file(file,
               FORMAT("process.nextTick(function onTick() { console.log('tick'); });\n"
                      "queueMicrotask(function onMicrotask() { console.log('microtask'); });\n%s",
                      last_line));
    const char *printed = run_ok(LOOPSCOPE " record -o t %s -- %s %s", options, node, file).out;
    cr_assert_str_eq(printed, run_ok("%s %s", node, file).out);
    bool is_tick_first = g_str_has_prefix(printed, "tick");
    struct explanation explanation = get_explanation("onTick", "onMicrotask");
    cr_assert_eq(explanation.is_reversed, !is_tick_first);
    cr_assert_eq(explanation.order.verdict, ORDER_GUARANTEED);
    cr_assert_eq(explanation.order.links[0].rule, is_tick_first ? RULE_PRIORITY : RULE_MODULE,
                 "%s %s %s", node, options, file);
}

Test(node_order, es_module_runs_its_microtasks_before_its_ticks)
{
    FOR_EACH_NODE (node) {
        for (const char *const *options = (const char *[]){"", "--promises", nullptr}; *options;
             options++) {
            expect_tick_order(*node, *options, "order.cjs", "");
            expect_no_substring(run_explain("onTick onMicrotask"), "ES module");
            expect_tick_order(*node, *options, "order.mjs", "");
            expect_tick_order(*node, *options, "order.mjs", "await 0;");
            expect_substring(run_explain("onTick onMicrotask"),
                             "ES module is evaluated inside a microtask");
        }
    }
}

Test(node_order, unrecorded_reactions_are_reported_and_decide_no_verdict)
{
    write_file("hidden.cjs", "setTimeout(function onTimeout() {\n"
                             "  Promise.resolve().then(function onValue() {\n"
                             "    process.nextTick(function onTick() {});\n"
                             "    setImmediate(function onLater() {});\n"
                             "  });\n"
                             "}, 1);\n");
    FOR_EACH_NODE (node) {
        run_ok(LOOPSCOPE " record -o t -- %s hidden.cjs", *node);
        cr_assert_not(trace_get_loop(open_trace(), 0)->recorded_queues & 1U << QUEUE_MICROTASK);
        expect_substring(run_explain("onTimeout"), omission_note);
        expect_substring(get_explain_error("onValue"), omission_note);
        expect_substring(expect_order("onTimeout onLater", "parent", ORDER_UNKNOWN), omission_note);
        cr_assert_eq(get_explanation("onTimeout", "onTick").order.links[0].rule,
                     RULE_UNRECORDED_PARENT);

        run_ok(LOOPSCOPE " record -o t --promises -- %s hidden.cjs", *node);
        cr_assert_null(
            strstr(expect_order("onTimeout onLater", "parent", ORDER_GUARANTEED), omission_note));
    }
}

Test(node_order, reaction_that_waits_for_several_callbacks_proves_only_its_own_order)
{
    write_file("join.cjs",
               "const timer = new Promise((resolve) => setTimeout(resolve, 5000).unref());\n"
               "const immediate = new Promise((resolve) => setImmediate(resolve));\n"
               "setImmediate(function onSecondImmediate() {});\n"
               "Promise.all([Promise.race([timer, immediate])]).then(function onAll() {\n"
               "  setImmediate(function onFirst() {});\n"
               "  setImmediate(function onSecond() {});\n"
               "});\n");
    FOR_EACH_NODE (node) {
        run_ok(LOOPSCOPE " record -o t --promises -- %s join.cjs", *node);
        cr_assert_eq(get_explanation("onAll", "onSecondImmediate").order.verdict, ORDER_UNKNOWN);
        expect_order("onFirst onSecond", "FIFO", ORDER_GUARANTEED);
        expect_string(get_json_report("t"), "callbacks.name=onAll.scheduled_by.0.function",
                      "Promise.all");
        expect_substring(run_explain("Promise.race"), "Promise.race (join.cjs:4)");
    }
}

Test(node_order, immediate_precedes_a_timer_of_the_same_io_callback)
{
    FOR_EACH_NODE (node) {
        run_ok(LOOPSCOPE " record -o t -- %s " NODE_FIXTURE("read_order.cjs"), *node);
        expect_substring(expect_order("onImmediate onTimeout", "phase", ORDER_GUARANTEED),
                         " onRead (");
        expect_string(get_json_report("t"), "callbacks.name=onTimeout.scheduled_by.0.function",
                      "onRead");
        expect_string(get_json_report("t"), "callbacks.name=onRead.scheduled_by.0.function",
                      "(top level)");
        run_ok(LOOPSCOPE " record -o t --promises -- %s " NODE_FIXTURE("read_order.cjs"), *node);
        expect_order("onTimeout onImmediate", "phase", ORDER_GUARANTEED);
        expect_order("awaitTimer awaitImmediate", "phase", ORDER_GUARANTEED);
        cr_assert(get_explanation("awaitTimer", "awaitImmediate").is_reversed);
    }
}

Test(node_order, timer_io_and_immediate_all_wait_for_the_script)
{
    FOR_EACH_NODE (node) {
        const char *printed =
            run_ok(LOOPSCOPE " record -o t -- %s " NODE_FIXTURE("blocked_queues.cjs"), *node).out;
        json_t *calls = get_json_calls("t");
        g_autoptr(GString) recorded = g_string_new(nullptr);
        for (size_t i = 0; i < json_array_size(calls); i++)
            if (g_str_has_prefix(get_json_string(json_array_get(calls, i), "name"), "on"))
                g_string_append_printf(recorded, "%s\n",
                                       get_json_string(json_array_get(calls, i), "name"));
        cr_assert_str_eq(recorded->str, printed);
        expect_string(calls, "name=onStat.queue", "io");
        expect_substring(run_explain("onStat"), "behind (top level) (the main script)");
        expect_order("onTimeout onStat", "phase", ORDER_RACE);
    }
}

Test(node_order, old_libuv_may_repeat_the_timers_phase)
{
    write_file(
        "pair.cjs",
        "function schedulePair() {\n"
        "  setImmediate(function onImmediate() {});\n"
        "  setTimeout(function onTimeout() {}, 20);\n"
        "}\n"
        "setTimeout(process.argv[2] ? () => process.nextTick(schedulePair) : schedulePair, 1);\n");
    FOR_EACH_NODE (node) {
        bool is_old =
            run_command("%s -e 'process.exit(+(process.versions.uv < \"1.48\"))'", *node).status;
        run_ok(LOOPSCOPE " record -o t -- %s pair.cjs", *node);
        expect_order("onImmediate onTimeout", "phase", ORDER_GUARANTEED);
        run_ok(LOOPSCOPE " record -o t -- %s pair.cjs tick", *node);
        cr_assert_eq(get_explanation("onImmediate", "onTimeout").order.verdict,
                     is_old ? ORDER_RACE : ORDER_GUARANTEED);
    }
}

static void expect_label(const char *arguments, int status, const char *label)
{
    const char *output = expect_status(run_command(LOOPSCOPE " %s", arguments), status).out;
    expect_substring(output, label);
    cr_assert_null(strstr(output, "(anonymous)"), "%s", output);
}

Test(node_order, anonymous_functions_are_named_by_their_location)
{
    run_ok(LOOPSCOPE " record -o empty -- node -e 0");
    json_t *report = record_and_report("node " NODE_FIXTURE("anonymous.cjs"));
    expect_string(report, "findings.0.callback", "(anonymous)");
    expect_label("report t", 0, "timer anonymous@node/anonymous.cjs:6");
    expect_label("check t --max-wait 50ms", 1, "timer anonymous@node/anonymous.cjs:6");
    write_file("labels.conf",
               "[check]\nmax-block = 50ms\n"
               "order = anonymous@node/anonymous.cjs:5 before anonymous@node/anonymous.cjs:6\n"
               "[callback anonymous@*:5]\nmax-block = 60s\n");
    run_ok(LOOPSCOPE " check t --config labels.conf");
    expect_label("diff empty t", 0, "anonymous@node/anonymous.cjs:5");
    expect_label("explain t anonymous.cjs:6", 0, "behind anonymous@node/anonymous.cjs:5");
    expect_label("report t --folded /dev/stdout", 0, ";anonymous@node/anonymous.cjs:5;");
    expect_label("report t --perfetto /dev/stdout", 0, "\"anonymous@node/anonymous.cjs:6\"");
    expect_label("report t --html /dev/stdout", 0, "\"anonymous@node/anonymous.cjs:6\"");
}

Test(node_order, calls_are_looked_up_by_location_and_show_their_parent)
{
    json_t *report = record_and_report("node " NODE_FIXTURE("anonymous.cjs"));
    expect_order("anonymous.cjs:5 ./node/anonymous.cjs:6", "FIFO", ORDER_GUARANTEED);
    expect_substring(run_explain("anonymous@node/anonymous.cjs:5"), "#2 setTimers (");
    expect_substring(get_explain_error("anonymous.cjs:7"), "anonymous.cjs:6 (anonymous)");
    expect_substring(get_explain_error("nymous.cjs:5"), "no callback is defined or resumed at");
    expect_substring(get_explain_error("anonymous.cjs:1"), "no callback is defined or resumed at");
    expect_string(report, "callbacks.name=(anonymous).scheduled_by.0.function", "setTimers");
    expect_string(report, "callbacks.name=setTimers.scheduled_by.0.function", "(top level)");
}
