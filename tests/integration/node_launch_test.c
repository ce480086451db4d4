/* Node programs that loopscope launches, on each binary in TEST_NODES. */
#include "tests/support/nodes.h"

#include <signal.h>

SUITE(node_launch);

static void expect_unchanged(const char *options, const char *node, const char *arguments,
                             int status)
{
    struct command_result plain = expect_status(run_command("%s %s", node, arguments), status);
    struct command_result traced = expect_status(
        run_command(LOOPSCOPE " record -o t %s -- %s %s", options, node, arguments), status);
    cr_assert_str_eq(traced.out, plain.out, "%s printed\n%s\nand not\n%s", node, traced.out,
                     plain.out);
}

static void expect_call(json_t *calls, const char *name, const char *queue, const char *phase,
                        const char *parent)
{
    json_t *call = get_json_path(calls, FORMAT("name=%s", name));
    expect_string(call, "queue", queue);
    expect_string(call, "phase", phase);
    expect_integer(call, "parent", get_json_integer(calls, FORMAT("name=%s.id", parent)));
}

Test(node_launch, each_queue_has_names_parents_phases_and_waits)
{
    FOR_EACH_NODE (node) {
        json_t *report = record_and_report("%s " NODE_FIXTURE("queues.js"), *node);
        expect_substring(get_json_string(report, "callbacks.name=onTimer.location"),
                         "/queues.js:7");
        expect_string(report, "callbacks.name=(top level).queue", "main");
        expect_string(report, "loops.0.process", "node");
        json_t *calls = get_json_calls("t");
        cr_assert_eq(json_array_size(calls), 5);
        expect_call(calls, "onTimer", "timers", "timers", "(top level)");
        expect_call(calls, "onTick", "tick", "timers", "onTimer");
        expect_call(calls, "onMicrotask", "microtask", "timers", "onTick");
        expect_call(calls, "onImmediate", "immediate", "check", "(top level)");
        json_t *timer = get_json_path(calls, "name=onTimer");
        expect_between(get_json_integer(timer, "enqueued_ns") -
                           get_json_integer(timer, "scheduled_ns"),
                       50 * MS, 100 * MS);
        expect_between(get_wait_ns(timer), 98 * MS, SECOND);
        expect_substring(run_ok(LOOPSCOPE " explain t onImmediate onTimer").out, "Rule: phase");
    }
}

Test(node_launch, program_behavior_is_unchanged)
{
    FOR_EACH_NODE (node) {
        expect_unchanged("--promises", *node, NODE_FIXTURE("behaviour.js"), 7);
        expect_unchanged("", *node, NODE_FIXTURE("behaviour.js"), 7);
        json_t *report = get_json_report("t");
        expect_integer(report, "callbacks.name=refreshed.count", 4);
        expect_integer(report, "callbacks.name=repeated.count", 3);
        expect_unchanged("", *node, "-e 'setTimeout(() => { throw 1; }, 1)'", 1);
    }
}

Test(node_launch, es_module_is_the_parent_of_its_callbacks)
{
    FOR_EACH_NODE (node) {
        expect_unchanged("", *node, NODE_FIXTURE("module.mjs"), 0);
        json_t *calls = get_json_calls("t");
        cr_assert(json_is_integer(get_json_path(calls, "name=inModule.parent")));
        expect_string(calls, "name=setTimeout.queue", "timers");
        expect_substring(get_json_string(get_json_report("t"), "callbacks.name=inModule.location"),
                         "/module.mjs:4");
    }
}

Test(node_launch, workers_and_children_are_recorded_and_keep_their_options)
{
    g_setenv("NODE_OPTIONS", "--no-warnings", true);
    FOR_EACH_NODE (node) {
        expect_unchanged("", *node, NODE_FIXTURE("process_tree.js"), 0);
        expect_integer(get_json_report("t"), "callbacks.name=onDescendantTimer.count", 5);
    }
}

Test(node_launch, socket_read_is_the_parent_of_its_ticks)
{
    FOR_EACH_NODE (node) {
        record_and_report("%s " NODE_FIXTURE("server.js"), *node);
        json_t *calls = get_json_calls("t");
        json_t *reply = get_json_path(calls, "name=sendReply");
        expect_string(reply, "phase", "poll");
        size_t i = 0;
        while (get_json_integer(json_array_get(calls, i), "id") !=
               get_json_integer(reply, "parent"))
            i++;
        expect_string(json_array_get(calls, i), "name", "onData");
    }
}

Test(node_launch, promise_reactions_are_recorded_only_on_request)
{
    FOR_EACH_NODE (node) {
        record_and_report("%s " NODE_FIXTURE("reactions.js"), *node);
        cr_assert(json_is_null(get_json_path(get_json_calls("t"), "name=afterReaction.parent")));
        run_ok(LOOPSCOPE " record -o t --promises -- %s " NODE_FIXTURE("reactions.js"), *node);
        json_t *calls = get_json_calls("t");
        expect_call(calls, "onFulfilled", "microtask", "timers", "settle");
        expect_call(calls, "afterReaction", "immediate", "check", "onFulfilled");
        expect_between(get_wait_ns(get_json_path(calls, "name=onFulfilled")), 49 * MS, SECOND);
    }
    expect_substring(
        expect_status(run_command(LOOPSCOPE " record --promises -p %d", getpid()), 2).err,
        "--promises requires a command");
}

Test(node_launch, finished_and_cleared_callbacks_are_not_retained)
{
    FOR_EACH_NODE (node)
        run_ok(PLAIN_BUILD_DIR
               "/loopscope record -o t --promises -- %s --expose-gc " NODE_FIXTURE("churn.js"),
               *node);
}

Test(node_launch, program_runs_unchanged_without_the_addon)
{
    FOR_EACH_NODE (node) {
        expect_unchanged("", *node, "--no-addons " NODE_FIXTURE("module.mjs"), 0);
        bool is_stable = run_command("%s --permission -e 0", *node).status == 0;
        expect_unchanged("", *node,
                         is_stable ? "--permission -p 1" : "--experimental-permission -p 1", 0);
    }
}

Test(node_launch, installed_copy_works_from_a_path_with_spaces_and_through_npm)
{
    run_ok("sh -c 'mkdir -p \"a b/bin\" \"a b/lib\" && cp " LOOPSCOPE " \"a b/bin\" && "
           "cp -r " BUILD_DIR "/node \"a b/lib/loopscope\"'");
    run_ok("cp " NODE_FIXTURE("queues.js") " .");
    write_file("package.json", "{\"scripts\": {\"start\": \"node queues.js\"}}");
    run_ok("'a b/bin/loopscope' record -o t -- npm start --offline --no-update-notifier "
           "--cache cache");
    expect_integer(get_json_report("t"), "callbacks.name=onTimer.count", 1);
    cr_assert_eq(get_json_length(get_json_report("t"), "loops"), 1, "npm's own loop is left out");
}

Test(node_launch, program_continues_when_the_tracer_is_killed)
{
    FOR_EACH_NODE (node) {
        struct child *tracer = spawn_command(
            LOOPSCOPE " record -o t -- %s -e 'console.log(1); process.stdin.resume().on("
                      "\"end\", () => setTimeout(setImmediate, 1, () => console.log(2)))'",
            *node);
        read_line(tracer);
        kill(tracer->pid, SIGKILL);
        cr_assert_str_eq(wait_for_exit(tracer).out, "2\n");
    }
}

/* The addon stores the names, so the recorder can be the faster, unsanitized build. */
Test(node_launch, all_of_70000_callbacks_are_named)
{
    run_ok(PLAIN_LOOPSCOPE " record -o t -- node " SOURCE_DIR
                           "/tests/bench/programs/scale_workload.js callbacks 70000");
    struct command_result names = run_ok("sh -c '" PLAIN_LOOPSCOPE " report t --calls | "
                                         "grep -o counted_[0-9]* | sort -u | wc -l'");
    cr_assert_str_eq(names.out, "70000\n");
}
