/* Oversized input is rejected or skipped within a memory limit. */
#include "common/trace/reader.h"
#include "tests/support/raw_trace.h"
#include "tests/support/trace_builder.h"
#include "tracer/capture/socket/batch_server.h"
#include "tracer/symbolize/frame_table.h"
#include "tracer/symbolize/source_reader.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

SUITE(limits);

#define FRAME_METADATA                                                                             \
    "{\"note\":\"frame\",\"functions\":[{\"function\":\"f\",\"owner\":\"user\"}]}\n"
#define LOOP_METADATA                                                                              \
    "{\"note\":\"loop\",\"pid\":1,\"tid\":1,\"workers\":1,\"kind\":\"\",\"process\":\"\"}\n"

static void expect_limit_error(void)
{
    static const char *const commands[] = {"report --json t", "report --calls t", "check t",
                                           "explain t f", "diff t t"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        expect_substring(
            expect_status(run_command(MEMORY_LIMITED_LOOPSCOPE " %s", commands[i]), 2).err,
            "past a limit");
}

static GString *repeat_string(const char *start, const char *substring, size_t count,
                              const char *end)
{
    GString *text = g_string_new(start);
    while (count-- > 0)
        g_string_append(text, substring);
    return g_string_append(text, end);
}

/* Writes metadata for one loop and one frame, then `count` chunks of `payload`, which it frees. */
static void write_chunks(enum chunk_type type, GString *payload, uint32_t count)
{
    const char *metadata = LOOP_METADATA FRAME_METADATA;
    struct raw_trace trace = raw_trace_open("t");
    raw_trace_add_chunk(&trace, CHUNK_METADATA, metadata, strlen(metadata));
    while (count-- > 0)
        raw_trace_add_chunk(&trace, type, payload->str, payload->len);
    fclose(trace.file);
    g_string_free(payload, true);
}

Test(limits, oversized_or_deeply_nested_metadata_is_rejected)
{
    const char *stack = "{\"note\":\"stack\",\"frames\":[";
    const char *command = "{\"note\":\"command\",\"text\":\"";
    write_chunks(CHUNK_METADATA, repeat_string(stack, "0,", MAX_STACK_FRAMES - 1, "0]}\n"), 1);
    run_ok(MEMORY_LIMITED_LOOPSCOPE " report t");
    write_chunks(CHUNK_METADATA, repeat_string(command, "x", 4096, "\"}\n"), 1);
    run_ok(MEMORY_LIMITED_LOOPSCOPE " report t");

    GString *metadata[] = {
        repeat_string(stack, "0,", MAX_STACK_FRAMES, "0]}\n"),
        repeat_string(command, "x", 4097, "\"}\n"),
        repeat_string("{\"note\":\"in-process\",\"x\":[", "[],", MAX_METADATA_RECORD_BYTES,
                      "0]}\n"),
        repeat_string("", "[", 500000, "\n"),
        repeat_string("", "\n", MAX_CHUNK_BYTES + 1, ""),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(metadata); i++) {
        write_chunks(CHUNK_METADATA, metadata[i], 1);
        expect_limit_error();
    }
    write_chunks(CHUNK_METADATA, repeat_string("", LOOP_METADATA, 1000, ""), 3000);
    expect_limit_error();
}

Test(limits, chunk_with_too_many_events_is_rejected)
{
    constexpr uint32_t count = 1 << 20;
    GString *payload = g_string_new_len((char *)(uint32_t[]){count, count, 0}, 12);
    for (uint32_t i = 0; i < 2 * count; i++)
        g_string_append_c(payload, i < count ? 21 + EVENT_END : 1);
    write_chunks(CHUNK_EVENTS, payload, 1);
    expect_limit_error();
}

static void write_events(uint32_t count, enum event_kind kind, uint32_t step, uint32_t second)
{
    struct trace_builder builder = trace_builder_open("t", "app");
    trace_builder_add_site(&builder, "f", QUEUE_TICK);
    trace_builder_add_event(&builder, 0, EVENT_WAKE, 0);
    for (uint32_t i = 0; i < count; i++)
        loop_writer_add_events(
            builder.loop, &(struct event){TRACE_START_NS, .slot = i * step, .site = second, kind},
            1);
    trace_builder_close(&builder);
}

Test(limits, too_many_pending_calls_are_rejected)
{
    write_events(1 << 18, EVENT_SCHEDULE, 1024, 0);
    expect_limit_error();
    write_events(1 << 21, EVENT_ARRIVAL, 1, 1);
    expect_limit_error();
    write_events(5000, EVENT_ARRIVAL, 1, UINT32_MAX); /* each with the maximum backlog */
    run_ok(MEMORY_LIMITED_LOOPSCOPE " report t");
}

/* The first lookup maps the file. The second happens after the file has been overwritten. */
Test(limits, overwritten_library_causes_no_crash_or_wrong_name)
{
    run_ok("cp " PLAIN_BUILD_DIR "/libloopscope.so.0 " PROGRAM("chain") " .");
    struct module_cache *cache = defer_free(module_cache_new(), (GDestroyNotify)module_cache_free);
    struct module *module = module_cache_get(cache, getpid(), "libloopscope.so.0", "library.so");
    uint64_t addresses[] = {module_find_export(module, "ls_main"),
                            module_find_export(module, "ls_stop")};
    struct trace_builder builder = trace_builder_open("t", "overwritten");
    struct frame_table *frames =
        defer_free(frame_table_new(builder.writer), (GDestroyNotify)frame_table_free);
    struct code_map code;
    code_map_init(&code, getpid());
    address_ranges_add(code.ranges, (struct address_range){0, UINT32_MAX, module});
    module->symbols = symbols_load(module->fd, -1, true);
    cr_assert_eq(truncate("libloopscope.so.0", 0), 0);
    struct frame frame = {};
    symbols_lookup(module->symbols, addresses[0], ADDRESS_FUNCTION, &frame);
    frame_clear(&frame);

    run_ok("cp chain libloopscope.so.0");
    frame_table_intern_address(frames, &code, addresses[1], ADDRESS_FUNCTION);
    trace_builder_close(&builder);
    code_map_clear(&code);
    g_autoptr(trace_t) trace = trace_open("t", nullptr);
    expect_substring(trace_get_frame(trace, 0)->function, "library.so+0x");
}

Test(limits, oversized_or_special_source_file_has_no_text)
{
    run_ok("sh -c '(yes \"\" | head -1000000; echo last) >many_lines; mkfifo fifo; "
           "echo first >huge; truncate -s 33M huge'");
    struct source_reader *reader =
        defer_free(source_reader_new(getpid(), INT64_MAX), (GDestroyNotify)source_reader_unref);
    static const char *const paths[] = {"huge", "fifo", "/dev/zero"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        cr_assert_null(source_reader_read_line(
            reader, defer_free(g_canonicalize_filename(paths[i], nullptr), g_free), 1));
    cr_assert_str_empty(
        defer_free(source_reader_read_line(reader, "/proc/self/status", 1), g_free));
    const char *many_lines = defer_free(g_canonicalize_filename("many_lines", nullptr), g_free);
    cr_assert_str_eq(defer_free(source_reader_read_line(reader, many_lines, 1000001), g_free),
                     "last");
    cr_assert_null(source_reader_read_line(reader, many_lines, 1000003));
}

static void count_packet(const struct batch_packet *packet, void *count)
{
    ++*(int *)count;
}

static int connect_to_server(const struct batch_server *server)
{
    struct sockaddr_un address = {AF_UNIX};
    size_t length =
        g_strlcpy(address.sun_path + 1, batch_server_get_name(server), sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    cr_assert_geq(fd, 0);
    cr_assert_eq(connect(fd, (struct sockaddr *)&address, sizeof address.sun_family + 1 + length),
                 0);
    return fd;
}

Test(limits, batch_server_skips_invalid_packets_and_closes_idle_clients)
{
    static const char zeros[sizeof(struct batch) + 1];
    static const size_t sizes[] = {1, sizeof(uint32_t), 5, sizeof(struct batch), sizeof zeros};
    int packet_count = 0;
    struct batch_server *server =
        defer_free(batch_server_open(count_packet, &packet_count, nullptr),
                   (GDestroyNotify)batch_server_close);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        cr_assert_eq(send(connect_to_server(server), zeros, sizes[i], 0), (ssize_t)sizes[i]);
    int first = connect_to_server(server);
    for (int i = 0; i < 256; i++) {
        batch_server_drain(server);
        connect_to_server(server);
    }
    batch_server_drain(server);
    cr_assert_eq(packet_count, 2);
    cr_assert_eq(recv(first, &(char){}, 1, MSG_DONTWAIT), 0);
}
