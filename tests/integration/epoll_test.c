/* Uninstrumented programs: plain epoll, libuv, Redis, nginx and Python. */
#include "tests/support/fault_injection.h"
#include "tests/support/kernel_features.h"
#include "tests/support/tcp_client.h"

SUITE(epoll);

static int64_t get_max_read_wait_ns(json_t *report, int port)
{
    g_autofree char *path = g_strdup_printf("callbacks.name=read on :%d.wait_ns.max", port);
    return get_json_integer(report, path);
}

Test(epoll, nested_wait_is_a_stall_and_code_after_the_loop_is_not)
{
    json_t *report = record_and_report(PROGRAM("plain_epoll") " nested");
    expect_string(report, "loops.0.kind", "epoll");
    cr_assert_eq(get_json_length(report, "findings"), 1);
    json_t *finding = get_finding_by_cause(report, "wait_for_helper");
    expect_string(finding, "syscall", "epoll_wait");
    expect_integer(finding, "culprit.line",
                   find_marker_line("tests/programs/plain_epoll.c", "/* nested */"));
    expect_between(get_json_integer(finding, "worst_ns"), 100 * MS, 115 * MS);
    expect_between(get_json_integer(report, "loops.0.polling_ns"), 150 * MS, 175 * MS);
}

Test(epoll, healthy_loop_has_no_finding)
{
    cr_assert_eq(get_json_length(record_and_report(PROGRAM("plain_epoll") " healthy"), "findings"),
                 0);
}

Test(epoll, nonblocking_polls_are_recorded_with_and_without_libc)
{
    run_ok("cc -static -O2 " SOURCE_DIR "/tests/programs/plain_epoll.c -o static");
    expect_no_finding(record_and_report(PROGRAM("plain_epoll") " spin"));
    expect_no_finding(record_and_report(PROGRAM("plain_epoll") " spin-raw"));
    expect_no_finding(record_and_report("./static spin"));
}

Test(epoll, loop_stalled_before_the_attach_is_found)
{
    run_ok(LOOPSCOPE " record -o t -d 0.2 -p %d",
           read_pid(spawn_command(PROGRAM("plain_epoll") " hang")));
    json_t *finding = get_finding_by_cause(get_json_report("t"), "hang");
    cr_assert(json_is_true(get_json_path(finding, "ongoing")));
    expect_string(finding, "syscall", "pause");
}

Test(epoll, linking_libuv_does_not_make_a_libuv_loop)
{
    run_ok("cc -O2 -g " SOURCE_DIR "/tests/programs/plain_epoll.c -Wl,--no-as-needed -luv -o app");
    expect_substring(run_ok(LOOPSCOPE " doctor ./app").out, "an epoll program");
    expect_string(record_and_report("./app nested"), "loops.0.kind", "epoll");
    pid_t pid = read_pid(spawn_command("./app hang"));
    expect_substring(run_ok(LOOPSCOPE " doctor -p %d", pid).out, "an epoll program");
    run_ok(LOOPSCOPE " record -o t -d 0.2 -p %d", pid);
    expect_string(get_finding_by_cause(get_json_report("t"), "hang"), "syscall", "pause");
}

Test(epoll, each_thread_has_the_kind_of_its_own_loop)
{
    pid_t pid = read_pid(spawn_command(PROGRAM("mixed_loops")));
    run_ok(LOOPSCOPE " record -o t -d 0.2 -p %d", pid);
    json_t *report = get_json_report("t");
    expect_integer(report, "loops.kind=epoll.tid", pid);
    cr_assert_neq(get_json_integer(report, "loops.kind=libuv.tid"), pid);
    expect_string(get_finding_by_cause(report, "hang"), "syscall", "pause");
}

Test(epoll, sleeping_process_has_no_loop)
{
    struct command_result result =
        run_command(LOOPSCOPE " record -o t -d 0.1 -p %d", spawn_command("sleep 60")->pid);
    expect_substring(expect_status(result, 3).err, "saw no event loop");
}

Test(epoll, libuv_callback_is_named_from_its_stack)
{
    json_t *report = record_and_report(PROGRAM("libuv_timer"));
    expect_string(report, "loops.0.kind", "libuv");
    cr_assert_eq(get_json_length(report, "findings"), 1);
    json_t *finding = get_finding_by_cause(report, "write_out");
    expect_string(finding, "kind", "blocking-syscall");
    expect_string(finding, "callback", "on_timer");
    expect_string(finding, "phase", "timers");
    expect_integer(finding, "culprit.line",
                   find_marker_line("tests/programs/libuv_timer.c", "blocks here"));
}

Test(epoll, libuv_symbols_give_the_phase)
{
    run_ok("cc -O2 -g " SOURCE_DIR
           "/tests/programs/libuv_timer.c -l:libuv_a.a -lpthread -ldl -o static");
    json_t *report = record_and_report("./static");
    expect_string(report, "loops.0.kind", "libuv");
    expect_string(get_finding_by_cause(report, "write_out"), "phase", "timers");
}

static void check_redis(void)
{
    int port = find_free_port();
    struct child *redis = spawn_command(
        "redis-server --bind 127.0.0.1 --port %d --save '' --enable-debug-command yes >log", port);
    int slow = client_connect(port);
    int other = client_connect(port);
    client_measure_request_ns(slow, "DEBUG POPULATE 1000000\r\n");
    struct child *tracer = attach_tracer(redis->pid, "t");
    client_send(slow, "DEBUG SLEEP 0.6\r\n");
    wait_for_wait_channel(redis->pid, "nanosleep");
    int64_t measured_ns = client_measure_request_ns(other, "PING\r\n");
    client_receive(slow);
    client_measure_request_ns(slow, "KEYS *\r\n");

    json_t *report = stop_recording(tracer, redis->pid);
    expect_string(get_finding_by_cause(report, "keysCommand"), "kind", "blocking-cpu");
    expect_string(get_finding_by_cause(report, "debugCommand"), "kind", "blocking-syscall");
    expect_between(
        get_json_integer(get_finding_by_cause(report, "debugCommand"), "delayed.0.worst_wait_ns"),
        measured_ns - 4 * MS, measured_ns);
    expect_between(get_max_read_wait_ns(report, port), measured_ns - 4 * MS, measured_ns);
}

Test(epoll, redis_stalls_are_named_and_waits_match_the_client)
{
    check_redis();
}

Test(epoll, redis_is_traced_without_socket_tracepoints)
{
    hide_socket_tracepoints();
    check_redis();
}

Test(epoll, nginx_workers_are_traced)
{
    int port = find_free_port();
    g_autofree char *configuration =
        g_strdup_printf("daemon off; worker_processes 2; pid nginx.pid; error_log log; events {} "
                        "http { access_log off; "
                        "client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; "
                        "uwsgi_temp_path tmp; "
                        "scgi_temp_path tmp; server { listen 127.0.0.1:%d; return 200 ok; } }",
                        port);
    write_file("nginx.conf", configuration);
    struct child *tracer =
        spawn_command(LOOPSCOPE " record -o t -- /usr/sbin/nginx -e log -p \"$PWD\" -c nginx.conf");
    int client = client_connect(port);
    for (int i = 0; i < 200; i++)
        client_measure_request_ns(client, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");

    pid_t master = wait_for_child(tracer->pid, 0);
    wait_for_wait_channel(wait_for_child(master, 0), "poll");
    json_t *report = stop_recording(tracer, wait_for_child(master, 1));
    g_autofree char *reads = g_strdup_printf("callbacks.name=read on :%d.count", port);
    cr_assert_eq(get_json_length(report, "loops"), 2);
    cr_assert_neq(get_json_integer(report, "loops.0.pid"), get_json_integer(report, "loops.1.pid"));
    expect_integer(report, reads, 200);
}

Test(epoll, asyncio_stall_and_its_delayed_read_are_reported)
{
    struct child *tracer = spawn_command(LOOPSCOPE " record -o t -- /usr/bin/python3 " SOURCE_DIR
                                                   "/tests/programs/asyncio_server.py");
    int port = read_pid(tracer);
    pid_t server = wait_for_child(tracer->pid, 0);
    int slow = client_connect(port);
    int other = client_connect(port);
    client_measure_request_ns(other, "hello\n");
    client_send(slow, "block\n");
    wait_for_wait_channel(server, "nanosleep");
    int64_t measured_ns = client_measure_request_ns(other, "hello\n");

    json_t *report = stop_recording(tracer, server);
    json_t *finding = get_json_path(report, "findings.kind=blocking-syscall");
    expect_between(get_json_integer(finding, "worst_ns"), 200 * MS, 215 * MS);
    get_json_path(finding, "stack.function=_PyEval_EvalFrameDefault");
    expect_between(get_max_read_wait_ns(report, port), measured_ns - 4 * MS, measured_ns);
}
