/* The I/O callbacks and the internal timers of a launched Node program, with and without eBPF. */
#include "tests/support/nodes.h"

SUITE(node_io);

constexpr int64_t half_block_ns = 39 * MS; /* HALF_BLOCK_MS, less a timer's rounding */

#define FOR_EACH_BACKEND(has_ebpf) for (int has_ebpf = 0; has_ebpf < 2; has_ebpf++)

/* Returns the calls of the case `name`. */
static json_t *record_case(const char *node, bool has_ebpf, const char *name)
{
    cr_log_info("%s, %s", node, has_ebpf ? "launched" : "in-process");
    run_ok("%s" LOOPSCOPE " record -o t -- %s " NODE_FIXTURE("io_callbacks.cjs") " %s",
           has_ebpf ? "" : WITHOUT_EBPF, node, name);
    expect_integer(get_json_report("t"), "capture.lost", 0);
    return get_json_calls("t");
}

/* A JSON path cannot have a name with a dot. */
static json_t *find_call(json_t *calls, const char *name)
{
    size_t i = 0;
    while (i < json_array_size(calls) &&
           !g_str_equal(get_json_string(json_array_get(calls, i), "name"), name))
        i++;
    cr_assert_lt(i, json_array_size(calls), "no call is named %s", name);
    return json_array_get(calls, i);
}

static json_t *expect_call(json_t *calls, const char *name, const char *queue, const char *phase)
{
    json_t *call = find_call(calls, name);
    cr_assert_str_eq(
        FORMAT("%s %s %s", name, get_json_string(call, "queue"), get_json_string(call, "phase")),
        FORMAT("%s %s %s", name, queue, phase));
    return call;
}

static bool is_in_same_loop(json_t *call, json_t *other)
{
    return json_equal(json_object_get(call, "tid"), json_object_get(other, "tid"));
}

static const char *get_parent_name(json_t *calls, json_t *call)
{
    size_t i;
    json_t *other;
    json_array_foreach(
        calls, i,
        other) if (json_equal(json_object_get(other, "id"), json_object_get(call, "parent")) &&
                   is_in_same_loop(call, other)) return get_json_string(other, "name");
    return "unknown";
}

static size_t count_calls(json_t *calls, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(calls); i++)
        count += g_str_equal(get_json_string(json_array_get(calls, i), "name"), name);
    return count;
}

static json_t *find_preceding_block(json_t *calls, json_t *call)
{
    json_t *block = nullptr;
    for (size_t i = 0; json_array_get(calls, i) != call; i++)
        if (g_str_equal(get_json_string(json_array_get(calls, i), "name"), "blockLoop"))
            block = json_array_get(calls, i);
    cr_assert(block);
    return block;
}

Test(node_io, wait_begins_when_the_callback_became_ready)
{
    static const struct {
        const char *name;
        const char *parent; /* NULL if it is not checked */
        bool is_close;
    } cases[] = {
        {"onOpen", "startCase"},
        {"onData"},
        {"onClose", "blockLoop", true},
        {"onConnection", "startCase"},
        {"onDatagram"},
        {"onExit", "startCase"},
        {"onPortMessage"},
        {"onWorkerMessage"},
        {"onChildMessage"},
    };
    FOR_EACH_NODE (node) {
        FOR_EACH_BACKEND(has_ebpf)
        {
            json_t *calls = record_case(*node, has_ebpf, "waits");
            for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
                const char *name = cases[i].name;
                bool is_close = cases[i].is_close;
                json_t *call = expect_call(calls, name, is_close ? "close" : "io",
                                           is_close ? "close" : "poll");
                json_t *block = find_preceding_block(calls, call);
                int64_t enqueued_ns = get_json_integer(call, "enqueued_ns");
                bool is_bound = json_object_get(call, "bound");
                if (cases[i].parent)
                    cr_assert_str_eq(get_parent_name(calls, call), cases[i].parent, "%s", name);
                cr_assert(enqueued_ns < get_json_integer(block, "ended_ns") - 10 * (int64_t)MS,
                          "%s", name);
                cr_assert(is_bound ||
                              enqueued_ns >= get_json_integer(block, "started_ns") + half_block_ns,
                          "%s", name);
                cr_assert_eq(is_bound, !has_ebpf && !is_close, "%s", name);
            }
        }
    }
}

Test(node_io, operations_have_their_callback_and_parent)
{
    static const char *const jobs[] = {"onRead", "onStat",   "onRealpath", "onLookup",
                                       "onKey",  "onRandom", "onGzip"};
    FOR_EACH_NODE (node) {
        FOR_EACH_BACKEND(has_ebpf)
        {
            json_t *calls = record_case(*node, has_ebpf, "operations");
            for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
                cr_assert_str_eq(get_parent_name(calls, expect_call(calls, jobs[i], "io", "poll")),
                                 "(top level)");
            cr_assert_str_eq(
                get_parent_name(calls, expect_call(calls, "onAddress", "tick", "main")),
                "(top level)");
            cr_assert_str_eq(get_parent_name(calls, find_call(calls, "onExec")), "(top level)");
            cr_assert_eq(count_calls(calls, "onOwnEvent"), 0);
            cr_assert_geq(count_calls(calls, "file operation"), 1);
            expect_between(get_wait_ns(find_call(calls, "onKey")), half_block_ns, 10 * SECOND);
        }
    }
}

Test(node_io, job_has_separate_queue_work_and_wait_times)
{
    json_t *calls = record_case("node", true, "operations");
    json_t *read = find_call(calls, "onRead");
    expect_between(get_json_integer(read, "work_started_ns"),
                   get_json_integer(read, "scheduled_ns") + 1,
                   get_json_integer(read, "enqueued_ns") - 1);
    expect_between(get_wait_ns(read), half_block_ns, 10 * SECOND);
    expect_between(get_json_integer(get_json_report("t"), "callbacks.name=onRead.pool_work_ns.max"),
                   1, half_block_ns);
    cr_assert_str_eq(get_parent_name(calls, find_call(calls, "file operation")), "(top level)");
}

Test(node_io, each_listener_of_one_read_is_a_call)
{
    FOR_EACH_NODE (node) {
        FOR_EACH_BACKEND(has_ebpf)
        {
            json_t *calls = record_case(*node, has_ebpf, "pipeline");
            expect_call(calls, "onConnect", "io", "poll");
            expect_call(calls, "onBodyEnd", "tick", "poll");
            expect_substring(get_parent_name(calls, expect_call(calls, "onRequest", "io", "poll")),
                             "accept on :");
            cr_assert_eq(count_calls(calls, "onRequest"), 2);
            cr_assert_eq(count_calls(calls, "onBodyEnd"), 2);
        }
    }
}

Test(node_io, many_short_completions_overload_the_poll_phase)
{
    FOR_EACH_NODE (node) {
        FOR_EACH_BACKEND(has_ebpf)
        {
            cr_assert_eq(count_calls(record_case(*node, has_ebpf, "overload"), "onShortStat"), 300);
            json_t *finding = get_json_path(get_json_report("t"), "findings.kind=phase-overload");
            expect_string(finding, "callback", "onShortStat");
            expect_string(finding, "phase", "poll");
        }
    }
}

Test(node_io, listener_is_not_charged_with_an_earlier_promise_reaction)
{
    FOR_EACH_NODE (node) {
        json_t *calls = record_case(*node, true, "await");
        json_t *operation = find_call(calls, "file operation");
        json_t *listener = find_call(calls, "onFinish");
        expect_between(get_json_integer(listener, "started_ns") -
                           get_json_integer(operation, "started_ns"),
                       100 * MS, 10 * SECOND);
    }
}

Test(node_io, main_script_is_a_stall_only_if_it_delays_a_function_of_the_program)
{
    FOR_EACH_BACKEND(has_ebpf)
    {
        cr_assert_eq(count_calls(record_case("node", has_ebpf, "startup"), "message"), 1);
        run_ok(LOOPSCOPE " check t");
        record_case("node", has_ebpf, "operations");
        expect_status(run_command(LOOPSCOPE " check t"), 1);
    }
}

Test(node_io, internal_timers_have_their_deadline)
{
    static const char *const timers[] = {"onSocketTimeout", "socket timeout", "AbortSignal.timeout",
                                         "setTimeout",      "wait",           "setInterval"};
    FOR_EACH_NODE (node) {
        FOR_EACH_BACKEND(has_ebpf)
        {
            json_t *calls = record_case(*node, has_ebpf, "timers");
            json_t *block = find_call(calls, "startCase");
            for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
                cr_assert_eq(count_calls(calls, timers[i]), 1, "%s", timers[i]);
                json_t *timer = expect_call(calls, timers[i], "timers", "timers");
                expect_between(get_json_integer(timer, "enqueued_ns"),
                               get_json_integer(block, "started_ns") + half_block_ns - MS,
                               get_json_integer(block, "ended_ns") - half_block_ns + MS);
            }
            cr_assert_str_eq(
                get_parent_name(calls, expect_call(calls, "setImmediate", "immediate", "check")),
                "startCase");
        }
    }
}

Test(node_io, timeout_overtakes_an_unread_reply)
{
    static const struct {
        const char *name;
        const char *timer;
    } cases[] = {{"abort", "AbortSignal.timeout"},
                 {"fetch", "AbortSignal.timeout"},
                 {"timeout", "onTimeout"}};
    FOR_EACH_NODE (node) {
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            record_case(*node, true, cases[i].name);
            json_t *report = get_json_report("t");
            json_t *race = get_json_path(report, "findings.kind=timeout-overtook-reply");
            json_t *stall = get_json_path(report, "findings.callback=renderReport");
            const char *reply = get_json_string(race, "delayed.0.name");
            expect_string(race, "callback", cases[i].timer);
            expect_substring(reply, "read from :");
            expect_integer(stall, FORMAT("delayed.name=%s.count", reply), 1);
            cr_assert(get_json_path(stall, "delayed.queue=timers"));
        }
    }
}
