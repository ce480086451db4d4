/* Node's stalls, attached and launched, on each binary in TEST_NODES. */
#include "analyzer/selection/flame_graph.h"
#include "tests/support/fault_injection.h"
#include "tests/support/nodes.h"
#include "tests/support/tcp_client.h"

SUITE(node_stalls);

struct server {
    struct child *child; /* its output is the server's */
    struct child *tracer;
    pid_t pid;
    int slow;
    int other;
};

static struct server start_server(const char *node, bool is_launched)
{
    int port = find_free_port();
    struct child *child =
        spawn_command("%s%s --expose-gc " NODE_FIXTURE("faults.cjs") " %d",
                      is_launched ? LOOPSCOPE " record -o t -- " : "", node, port);
    struct server server = {child, child, read_pid(child), client_connect(port),
                            client_connect(port)};
    client_measure_request_ns(server.slow, "ping\n");
    client_measure_request_ns(server.other, "ping\n");
    if (!is_launched)
        server.tracer = attach_tracer(child->pid, "t");
    cr_log_info("%s, %s", node, is_launched ? "launched" : "attached");
    return server;
}

/* Runs `action` in the server, and returns the latency of a concurrent request. */
static int64_t trigger_stall(struct server server, const char *action)
{
    client_send(server.slow, action);
    cr_assert_str_eq(read_line(server.child), action);
    int64_t measured_ns = client_measure_request_ns(server.other, "ping\n");
    client_receive(server.slow);
    return measured_ns;
}

static json_t *expect_finding(json_t *report, const char *cause, const char *kind,
                              const char *marker)
{
    json_t *finding = get_finding_by_cause(report, cause);
    cr_assert_str_eq(get_json_string(finding, "kind"), kind, "%s", get_text_report());
    if (marker)
        expect_frame(get_json_path(finding, "culprit"), cause, "node/faults.cjs", marker);
    return finding;
}

static void check_three_faults(const char *node, bool is_launched)
{
    struct server server = start_server(node, is_launched);
    trigger_stall(server, "matchName\n");
    int64_t measured_ns = trigger_stall(server, "printInvoice\n");
    trigger_stall(server, "drainTicks\n");

    json_t *report = stop_recording(server.tracer, server.pid);
    cr_assert_eq(get_json_length(report, "loops"), 1);
    expect_string(report, "loops.0.kind", "node");
    json_t *regexp = expect_finding(report, "matchName", "blocking-cpu", "// backtracks");
    json_t *child = expect_finding(report, "printInvoice", "blocking-syscall", "// runs a child");
    json_t *flood = expect_finding(report, "drainTicks", "queue-flood", "// queues a tick");
    expect_string(regexp, "callback", "onLine");
    expect_string(regexp, "phase", "poll");
    expect_between(get_json_integer(child, "delayed.queue=io.worst_wait_ns"),
                   MAX(measured_ns - get_starved_ns(report) - 10 * MS, (int64_t)(100 * MS)),
                   measured_ns);
    expect_integer(flood, "delayed.queue=io.count", 1);
    expect_string(child, "stack.function=execFileSync.owner", "loop");
}

static void check_multi_call_stalls(const char *node, bool is_launched)
{
    struct server server = start_server(node, is_launched);
    trigger_stall(server, "drainPromises\n");
    trigger_stall(server, "drainSlowTicks\n");
    trigger_stall(server, "runLongTick\n");
    trigger_stall(server, "setManyTimers\n");

    json_t *report = stop_recording(server.tracer, server.pid);
    expect_finding(report, "drainPromises", "queue-flood", nullptr);
    expect_finding(report, "allocate", "blocking-cpu", nullptr);
    expect_string(report, "findings.callback=drainSlowTicks.kind", "queue-flood");
    expect_string(get_finding_by_kind(report, "phase-overload"), "phase", "timers");
}

static void write_package(void)
{
    run_ok("mkdir -p node_modules/templates");
    write_file("node_modules/templates/index.js",
               "function escape(until) { while (Date.now() < until); }\n"
               "exports.render = function render(ms) { escape(Date.now() + ms); };\n");
}

static void check_collector_pool_and_package(const char *node, bool is_launched)
{
    write_package();
    struct server server = start_server(node, is_launched);
    trigger_stall(server, "renderPage\n");
    trigger_stall(server, "hashPasswords\n");
    trigger_stall(server, "fillHeap\n");
    trigger_stall(server, "collect\n");

    json_t *report = stop_recording(server.tracer, server.pid);
    json_t *page = expect_finding(report, "renderPage", "blocking-cpu", "// calls a package");
    expect_string(page, "stack.function=render.owner", "package");
    expect_substring(get_json_string(page, "stack.function=render.file"), "/templates/index.js");
    expect_integer(page, "stack.function=render.line", 2);
    expect_finding(report, "hashPasswords", "pool-saturation", "// hashes");
    json_t *gc = get_finding_by_kind(report, "gc");
    cr_assert(json_is_null(get_json_path(gc, "culprit")) &&
              json_is_null(get_json_path(gc, "callback")));
    cr_assert_null(find_finding_by_cause(report, "collect"), "%s", get_text_report());
}

static void check_each_node(void (*check)(const char *node, bool is_launched))
{
    FOR_EACH_NODE (node) {
        check(*node, false);
        check(*node, true);
    }
}

Test(node_stalls, regexp_child_and_flood_have_lines_and_delayed_calls)
{
    check_each_node(check_three_faults);
}

Test(node_stalls, many_short_calls_are_distinguished_from_one_long_call)
{
    check_each_node(check_multi_call_stalls);
}

Test(node_stalls, gc_pool_and_packages_are_distinguished_from_user_code)
{
    check_each_node(check_collector_pool_and_package);
}

Test(node_stalls, text_report_names_the_node_api_and_the_package)
{
    write_package();
    struct server server = start_server(*list_nodes(), true);
    trigger_stall(server, "printInvoice\n");
    trigger_stall(server, "renderPage\n");
    stop_recording(server.tracer, server.pid);
    const char *text = get_text_report();
    expect_substring(text, "execFileSync, which waits for a child process");
    expect_substring(text, "render (node_modules/templates/index.js:2)");
}

static void expect_line(json_t *report, const char *function, const char *file, const char *marker)
{
    json_t *findings = get_json_path(report, "findings");
    const char *source = FORMAT("tests/programs/node/%s", file);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *stack = get_json_path(json_array_get(findings, i), "stack");
        for (size_t j = 0; j < json_array_size(stack); j++)
            if (g_str_equal(get_json_string(json_array_get(stack, j), "function"), function) &&
                get_json_integer(json_array_get(stack, j), "line") ==
                    find_marker_line(source, marker))
                return;
    }
    cr_assert_fail("%s at '%s' is in no stack of:\n%s", function, marker, get_text_report());
}

Test(node_stalls, anonymous_functions_are_distinguished)
{
    struct server server = start_server(*list_nodes(), true);
    trigger_stall(server, "blockInTwoAnonymous\n");
    json_t *report = stop_recording(server.tracer, server.pid);
    expect_line(report, "(anonymous)", "faults.cjs", "// first of two");
    expect_line(report, "(anonymous)", "faults.cjs", "// second of two");
}

Test(node_stalls, slow_startup_that_delays_no_callback_is_no_finding)
{
    const char *start_up =
        "process.stdout.write('x'); for (const t = Date.now(); Date.now() < t + 100;);";
    write_file("app.cjs", start_up);
    write_file("app.mjs", start_up);
    FOR_EACH_NODE (node) {
        expect_no_finding(record_and_report("%s app.cjs", *node));
        expect_no_finding(record_and_report("%s app.mjs", *node));
    }
}

Test(node_stalls, frames_are_named_on_cpu_asleep_in_workers_and_before_the_attach)
{
    static const char *const locations[][2] = {
        {"awaitLine", "// waits for a line"},
        {"backtrack", "// in a regular expression"},
        {"parse", "// in a builtin"},
        {"runChild", "// waits for a child"},
        {"readPipe", "// reads a pipe"},
        {"sleep", "// waits on a futex"},
        {"shop.inferred", "// has an inferred name"},
        {"计算", "// has a wide name"},
        {"workerSpins", "// spins in a worker"},
        {"workerSleeps", "// sleeps in a worker"},
    };
    run_ok("mkfifo fifo");
    FOR_EACH_NODE (node) {
        struct child *target = spawn_command("%s " NODE_FIXTURE("stacks.mjs") " fifo", *node);
        pid_t pid = read_pid(target);
        wait_for_wait_channel(pid, "pipe");
        struct child *tracer = attach_tracer(pid, "t");
        g_usleep(100000); /* the duration of the stall in awaitLine */
        expect_status(wait_for_exit(target), 0);
        expect_status(wait_for_exit(tracer), 0);
        json_t *report = get_json_report("t");
        cr_assert_eq(get_json_length(report, "loops"), 2);
        for (size_t i = 0; i < G_N_ELEMENTS(locations); i++)
            expect_line(report, locations[i][0], "stacks.mjs", locations[i][1]);
    }
}

/* Returns the percentage of the CPU time of `function` in trace "t" that is at `line`. */
static uint64_t get_line_percentage(const char *function, uint32_t line)
{
    struct trace *trace = defer_free(trace_open("t", nullptr), (GDestroyNotify)trace_unref);
    g_autoptr(analysis_t) analysis =
        analyse_trace(trace, &(struct analysis_options){20 * MS}, nullptr);
    g_autoptr(GArray) stack_times =
        flame_graph_build(analysis, (struct time_range){0, UINT64_MAX}, nullptr);
    uint64_t line_ns = 0;
    uint64_t total_ns = 0;
    for (guint i = 0; i < stack_times->len; i++) {
        const struct stack_time *stack_time = &g_array_index(stack_times, struct stack_time, i);
        g_autoptr(GPtrArray) frames = stack_time_get_frames(trace, stack_time);
        for (guint j = 0; stack_time->state == FLAME_ON_CPU && j < frames->len; j++) {
            const struct frame *frame = frames->pdata[j];
            uint64_t ns = g_str_equal(frame->function, function) ? stack_time->duration_ns : 0;
            total_ns += ns;
            line_ns += frame->line == line ? ns : 0;
        }
    }
    return total_ns ? 100 * line_ns / total_ns : 0;
}

Test(node_stalls, each_v8_tier_gives_the_running_line)
{
    static const char *const tiers[] = {
        "--max-lazy --jitless", "--always-sparkplug --max-optimized-bytecode-size=0 --no-use-osr",
        ""};
    FOR_EACH_NODE (node) {
        for (size_t i = 0; i < G_N_ELEMENTS(tiers); i++) {
            json_t *report = record_and_report("%s %s " NODE_FIXTURE("tiers.cjs"), *node, tiers[i]);
            expect_line(report, "mix", "tiers.cjs", "// mixes");
            expect_between(
                get_line_percentage("mix",
                                    find_marker_line("tests/programs/node/tiers.cjs", "// mixes")),
                85, 100);
            expect_line(report, "compute", "tiers.cjs", "// calls mix");
            expect_line(report, "crunch", "tiers.cjs", "// calls compute");
        }
    }
}

Test(node_stalls, interpreter_gives_the_running_line_during_a_c_call)
{
    FOR_EACH_NODE (node) {
        record_and_report(
            "%s --jitless --min-semi-space-size=16 " NODE_FIXTURE("exponentiation.cjs"), *node);
        expect_between(
            get_line_percentage(
                "raise", find_marker_line("tests/programs/node/exponentiation.cjs", "// raises")),
            70, 100);
    }
}
