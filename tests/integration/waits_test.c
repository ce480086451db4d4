/* A socket callback's wait, against the clock of a client on the same machine. */
#include "tests/support/fault_injection.h"
#include "tests/support/kernel_features.h"

SUITE(waits);

static json_t *get_nth_call(json_t *calls, const char *name, int index)
{
    size_t i = 0;
    while (i < json_array_size(calls) &&
           !(g_str_equal(get_json_string(json_array_get(calls, i), "name"), name) && index-- == 0))
        i++;
    cr_assert_lt(i, json_array_size(calls), "too few calls of %s", name);
    return json_array_get(calls, i);
}

static void expect_exact_wait(const char *command, const char *callback)
{
    struct recording recording = record_case(command);
    json_t *call = get_nth_call(get_json_calls("t"), callback, 0);
    cr_assert_null(json_object_get(call, "bound"));
    expect_close(get_wait_ns(call), get_reported_value(recording, callback));
}

static void expect_bound(struct recording recording, const char *callback)
{
    json_t *call = get_nth_call(get_json_calls("t"), callback, 0);
    int64_t expected_ns = get_reported_value(recording, callback);
    cr_assert(json_is_true(get_json_path(call, "bound")));
    expect_between(get_wait_ns(call), expected_ns, expected_ns + 60 * MS);
    cr_assert(json_is_true(
        get_json_path(recording.report,
                      FORMAT("findings.callback=first_blocker.delayed.name=%s.bound", callback))));
}

Test(waits, tcp_data_waits_from_the_first_unread_write)
{
    expect_exact_wait(PROGRAM("waits") " tcp", "on_data");
    expect_exact_wait(PROGRAM("waits") " tcp twice", "on_data");
}

Test(waits, unix_socket_wait_is_exact_with_socket_tracepoints)
{
    if (!kernel_has_socket_tracepoints()) {
        expect_bound(record_case(PROGRAM("waits") " unix"), "on_readable");
        return;
    }
    expect_exact_wait(PROGRAM("waits") " unix", "on_readable");
    expect_exact_wait(PROGRAM("waits") " unix twice", "on_readable");
}

static void check_queued_connections(void)
{
    struct recording recording = record_case(PROGRAM("waits") " accept");
    json_t *calls = get_json_calls("t");
    for (int i = 0; i < 3; i++)
        expect_close(get_wait_ns(get_nth_call(calls, "on_connection", 1 + i)),
                     get_nth_reported_value(recording, "on_connection", i));
    expect_close(get_wait_ns(get_nth_call(calls, "on_data", 0)),
                 get_reported_value(recording, "on_data"));
    expect_string(recording.report, "callbacks.name=on_connection.source", "accept");
    expect_string(recording.report, "callbacks.name=on_data.source", "read");
    expect_integer(recording.report,
                   "findings.callback=first_blocker.delayed.name=on_connection.count", 3);
}

Test(waits, each_queued_connection_has_its_own_wait)
{
    check_queued_connections();
}

Test(waits, wait_is_divided_among_its_blockers)
{
    struct recording recording = record_case(PROGRAM("waits") " tcp");
    json_t *first = get_json_path(recording.report, "findings.callback=first_blocker");
    json_t *second = get_json_path(recording.report, "findings.callback=second_blocker");
    expect_close(get_json_integer(first, "delayed.name=on_data.worst_wait_ns"),
                 get_reported_value(recording, "behind_first"));
    expect_close(get_json_integer(second, "delayed.name=on_data.worst_wait_ns"),
                 get_reported_value(recording, "behind_second"));
}

Test(waits, pipe_wait_is_a_bound)
{
    expect_bound(record_case(PROGRAM("waits") " pipe"), "on_readable");
}

Test(waits, only_tcp_waits_are_exact_without_socket_tracepoints)
{
    hide_socket_tracepoints();
    expect_exact_wait(PROGRAM("waits") " tcp twice", "on_data");
    check_queued_connections();
    struct command_result result = run_ok(LOOPSCOPE " record -o t -- " PROGRAM("waits") " unix");
    expect_bound((struct recording){get_json_report("t"), result.out}, "on_readable");
    expect_substring(result.err, "TCP sockets only");
    expect_substring(run_ok(LOOPSCOPE " doctor").out, "no   The same for Unix and UDP sockets");
}
