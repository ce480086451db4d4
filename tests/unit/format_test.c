/* The trace file: round trips, and detection of truncation and corruption. */
#include "common/trace/format.h"
#include "common/trace/reader.h"
#include "tests/support/trace_builder.h"

SUITE(format);

static struct event generate_event(GRand *random, uint64_t *time_ns)
{
    struct event event = {.kind = g_rand_int_range(random, 0, EVENT_GAP + 1)};
    uint64_t step_ns = g_rand_int(random) >> g_rand_int_range(random, 0, 32);
    event.time_ns =
        event_is_out_of_order(event.kind) ? *time_ns + step_ns - SECOND : (*time_ns += step_ns);
    event.phase = event.kind <= EVENT_NEXT ? g_rand_int_range(random, 0, PHASE_COUNT) : 0;
    event.slot = (g_rand_int(random) % WORD_SLOT_LIMIT) >> g_rand_int_range(random, 0, 29);
    event.site = g_rand_int_range(random, 0, 2);
    return event;
}

static GArray *write_random_trace(guint count, guint events_per_flush)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    GArray *events =
        defer_free(g_array_new(false, false, sizeof(struct event)), (GDestroyNotify)g_array_unref);
    struct trace_builder builder = trace_builder_open("t", "random");
    uint64_t time_ns = TRACE_START_NS;
    trace_builder_add_site(&builder, "first", QUEUE_TICK);
    trace_builder_add_site(&builder, "second", QUEUE_IO);
    for (guint i = 1; i <= count; i++) {
        struct event event = generate_event(random, &time_ns);
        g_array_append_val(events, event);
        loop_writer_add_events(builder.loop, &event, 1);
        if (i % events_per_flush == 0)
            loop_writer_flush(builder.loop);
    }
    trace_builder_close(&builder);
    return events;
}

/* Asserts that the events of `trace` are a prefix of `expected`, and returns their count. */
static guint read_prefix(const struct trace *trace, const GArray *expected)
{
    if (trace->loops->len == 0)
        return 0;
    struct event_cursor *cursor = event_cursor_new(trace, trace_get_loop(trace, 0));
    struct event actual;
    guint count = 0;
    bool all_same = true;
    for (; count < expected->len && event_cursor_read(cursor, &actual, 1, nullptr) == 1; count++) {
        const struct event *event = &g_array_index(expected, struct event, count);
        all_same &= actual.time_ns == event->time_ns && actual.lost_count == event->lost_count &&
                    actual.kind == event->kind && actual.phase == event->phase;
    }
    cr_assert(all_same && event_cursor_read(cursor, &actual, 1, nullptr) == 0);
    event_cursor_free(cursor);
    return count;
}

static char *read_trace_bytes(gsize *size)
{
    char *bytes;
    cr_assert(g_file_get_contents("t", &bytes, size, nullptr));
    return defer_free(bytes, g_free);
}

static struct trace *open_bytes(const char *bytes, gsize size)
{
    cr_assert(g_file_set_contents_full("copy", bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                       nullptr));
    return trace_open("copy", nullptr);
}

Test(format, random_events_round_trip)
{
    const GArray *events = write_random_trace(100000, 70000);
    g_autoptr(trace_t) trace = trace_open("t", nullptr);
    cr_assert(trace && !trace->is_truncated);
    cr_assert_gt(trace->event_chunk_count, 2);
    cr_assert_eq(read_prefix(trace, events), events->len);
}

Test(format, truncated_file_opens_up_to_its_last_complete_chunk)
{
    gsize size;
    const GArray *events = write_random_trace(60, 20);
    const char *bytes = read_trace_bytes(&size);
    guint max_count = 0;
    for (gsize length = sizeof(struct file_header); length < size; length++) {
        g_autoptr(trace_t) trace = open_bytes(bytes, length);
        cr_assert(trace && trace->is_truncated, "at %zu", length);
        guint count = read_prefix(trace, events);
        cr_assert(count == max_count || count == max_count + 20);
        max_count = count;
    }
    cr_assert_eq(max_count, 60);
}

Test(format, flipped_bit_is_rejected_or_marked_truncated)
{
    gsize size;
    const GArray *events = write_random_trace(60, 20);
    char *bytes = read_trace_bytes(&size);
    for (gsize bit = 0; bit < 8 * size; bit++) {
        gsize i = bit / 8;
        bytes[i] = (char)(bytes[i] ^ 1 << bit % 8);
        g_autoptr(trace_t) trace = open_bytes(bytes, size);
        bytes[i] = (char)(bytes[i] ^ 1 << bit % 8);
        cr_assert(i < sizeof(struct file_header) ? !trace : trace && trace->is_truncated, "at %zu",
                  i);
        if (trace)
            read_prefix(trace, events);
    }
}

Test(format, trace_overwritten_while_open_is_rejected)
{
    write_random_trace(20, 20);
    g_autoptr(trace_t) trace = trace_open("t", nullptr);
    write_random_trace(21, 21);
    fflush(trace->file);
    struct event_cursor *cursor = event_cursor_new(trace, trace_get_loop(trace, 0));
    cr_assert_eq(event_cursor_read(cursor, &(struct event){}, 1, nullptr), -1);
    event_cursor_free(cursor);
}

Test(format, reports_flag_a_truncated_trace)
{
    write_random_trace(60, 20);
    run_ok("truncate -s -3 t");
    cr_assert(json_is_true(get_json_path(get_json_report("t"), "capture.truncated")));
    expect_substring(run_ok(LOOPSCOPE " report t").out, "truncated");
    expect_substring(run_ok(LOOPSCOPE " report t --calls").err, "truncated");
}

Test(format, invalid_files_exit_with_2_and_name_the_cause)
{
    static const char *const cases[][2] = {
        {"echo some text that is long enough >x", "does not start with the signature"},
        {": >x", "it is empty"},
        {"mkdir x", "not a regular file"},
        {"mkfifo x", "not a regular file"},
        {"true", "No such file"},
        {"head -c 9 t >x", "truncated or damaged"},
        {"cat t t >x", "trailing data"},
        {"(head -c 12 t; printf \"\\143\"; tail -c +14 t) >x", "format version 99"},
    };
    write_random_trace(10, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_ok("sh -c 'rm -rf x; %s'", cases[i][0]);
        struct command_result result = expect_status(run_command(LOOPSCOPE " report x"), 2);
        expect_substring(result.err, cases[i][1]);
        cr_assert_str_empty(result.out);
    }
}

Test(format, event_with_an_undefined_site_is_rejected)
{
    struct trace_builder builder = trace_builder_open("t", "bad");
    trace_builder_add_call(&builder, 1, 2, 5, PHASE_CHECK);
    trace_builder_close(&builder);
    expect_substring(expect_status(run_command(LOOPSCOPE " report t"), 2).err, "damaged");
}

Test(format, trace_without_a_command_uses_its_file_name)
{
    write_random_trace(10, 10);
    run_ok("sh -c 'head -c %zu t >caf\xe9'", sizeof(struct file_header));
    expect_string(get_json_report("caf\xe9"), "capture.command", "caf\xef\xbf\xbd");
    run_ok(LOOPSCOPE " report caf\xe9 --html page");
    run_ok("test -s page");
}
