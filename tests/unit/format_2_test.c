/* What format 2 adds: new fields, content that a reader skips, and the migration from format 1. */
#include "common/trace/reader.h"
#include "tests/support/raw_trace.h"
#include "tests/support/support.h"
#include "tracer/live/trace_copier.h"

#include <inttypes.h>
#include <zstd.h>

SUITE(format_2);

#define METADATA                                                                                   \
    "{'note':'loop','pid':1,'tid':1,'workers':1,'kind':'x','process':'',"                          \
    "'recorded_queues':['timers','future','tick']}\n"                                              \
    "{'note':'unsupported-runtime','runtime':'CPython','version':'3.99.0rc1'}\n" FRAME(            \
        "'column':7,'language':'python'") FRAME("'column':8,'language':'python'")                  \
        FRAME("'column':7") SITE("read", 0, 1) SITE("future", 2, 2)
#define FRAME(keys)                                                                                \
    "{'note':'frame','functions':[{'function':'f','file':'f.py','line':1,'owner':'user'," keys     \
    "}]}\n"
#define SITE(source, callback, scheduler)                                                          \
    "{'note':'site','loop':0,'queue':'io','source':'" source "','callback':" #callback             \
    ",'from':" #scheduler "}\n"

/* Returns a trace of METADATA and one more chunk, or NULL if the reader rejects it. */
static struct trace *open_with_chunk(uint32_t type, const void *payload, size_t size)
{
    g_autofree char *metadata = g_strdelimit(g_strdup(METADATA), "'", '"');
    struct raw_trace raw = raw_trace_open("t");
    raw_trace_add_chunk(&raw, CHUNK_METADATA, metadata, strlen(metadata));
    raw_trace_add_chunk(&raw, type, payload, size);
    raw_trace_add_chunk(&raw, CHUNK_END, "", 0);
    fclose(raw.file);
    return defer_free(trace_open("t", nullptr), (GDestroyNotify)trace_unref);
}

/* `records` has single quotes in place of double quotes. */
static struct trace *open_with_records(const char *records)
{
    g_autofree char *json = g_strdelimit(g_strdup(records), "'", '"');
    return open_with_chunk(CHUNK_METADATA, json, strlen(json));
}

/* Returns the payload of a chunk of events. No column may contain a zero byte. */
static GByteArray *create_payload(const char *operations, const char *times, const char *arguments)
{
    uint32_t sizes[] = {strlen(operations), strlen(times), strlen(arguments)};
    const char *columns = FORMAT("%s%s%s", operations, times, arguments);
    GByteArray *payload = defer_free(g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    g_byte_array_append(payload, (const uint8_t *)sizes, sizeof sizes);
    return g_byte_array_append(payload, (const uint8_t *)columns, strlen(columns));
}

/* Returns the events as "KIND:TIME:SLOT:SITE ...", followed by "error" if one is malformed. */
static const char *format_events(const GByteArray *payload, size_t capacity)
{
    const struct trace *trace = open_with_chunk(CHUNK_EVENTS, payload->data, payload->len);
    struct event_cursor *cursor = event_cursor_new(trace, trace_get_loop(trace, 0));
    g_autofree struct event *events = g_new(struct event, capacity);
    g_autoptr(GString) text = g_string_new(nullptr);
    ssize_t count;
    while ((count = event_cursor_read(cursor, events, capacity, nullptr)) > 0)
        for (const struct event *event = events; event < events + count; event++)
            g_string_append_printf(text, "%d:%" PRIu64 ":%u:%u ", event->kind, event->time_ns,
                                   event->slot, event->site);
    event_cursor_free(cursor);
    return FORMAT("%s%s", text->str, count < 0 ? "error" : "");
}

static void expect_frame(const struct trace *trace, uint32_t index, uint32_t column,
                         const char *language)
{
    cr_assert_eq(trace_get_frame(trace, index)->column, column);
    cr_assert_eq(trace_get_frame(trace, index)->language, g_intern_string(language));
}

static void expect_new_fields(const struct trace *trace)
{
    cr_assert_eq(trace_get_loop(trace, 0)->recorded_queues, 1U << QUEUE_TIMERS | 1U << QUEUE_TICK);
    cr_assert_str_eq(trace->unsupported_runtime.name, "CPython");
    cr_assert_str_eq(trace->unsupported_runtime.version, "3.99.0rc1");
    expect_frame(trace, trace_get_site(trace, 0, 0)->callback, 7, "python");
    expect_frame(trace, trace_get_site(trace, 0, 0)->scheduler, 8, "python");
    expect_frame(trace, trace_get_site(trace, 0, 1)->callback, 7, nullptr);
}

Test(format_2, new_fields_are_read_and_survive_a_copy)
{
    const struct trace *trace = open_with_records("");
    expect_new_fields(trace);

    GByteArray *payload = create_payload("\x08\x88", "\x01\x01", "\x02\x01");
    g_autoptr(GByteArray) chunk = g_byte_array_set_size(g_byte_array_new(), 256);
    chunk->len = ZSTD_compress(chunk->data, chunk->len, payload->data, payload->len, 1);
    FILE *file = fopen("copy", "w");
    struct trace_copier *copier = trace_copier_new(file, trace, 0);
    trace_copier_begin_loop(copier, trace, 0, 0);
    trace_copier_add_chunk(copier, chunk);
    trace_copier_end_loop(copier, 0);
    cr_assert(trace_copier_finish(copier) == 0 && fclose(file) == 0);

    g_autoptr(trace_t) copy = trace_open("copy", nullptr);
    expect_new_fields(copy);
}

Test(format_2, unknown_source_reads_as_other)
{
    const struct trace *trace = open_with_records("");
    cr_assert_eq(trace_get_site(trace, 0, 0)->source, SOURCE_READ);
    cr_assert_eq(trace_get_site(trace, 0, 1)->source, SOURCE_OTHER);
}

Test(format_2, unknown_record_is_skipped_only_if_optional)
{
    const struct trace *trace = open_with_records(
        "{'note':'future','optional':true}\n{'note':'loss','total':3,'future':[]}\n");
    cr_assert(trace && trace->lost_kernel_events == 3);
    cr_assert_null(open_with_records("{'note':'future'}\n"));
    cr_assert_null(open_with_records("{'note':'future','optional':false}\n"));
    cr_assert_null(open_with_records("{'optional':true}\n"));
    cr_assert_null(open_with_records("{'note':'loss','optional':true}\n"));
}

Test(format_2, invalid_values_of_new_fields_are_rejected)
{
    cr_assert_null(open_with_records(FRAME("'column':-1")));
    cr_assert_null(open_with_records(FRAME("'language':'\\u001b'")));
    cr_assert_null(open_with_records(FORMAT(FRAME("'language':'%065d'"), 0)));
    cr_assert_null(
        open_with_records("{'note':'unsupported-runtime','runtime':'\\n','version':''}\n"));
    cr_assert_null(
        open_with_records("{'note':'unsupported-runtime','runtime':'a','version':'\\n'}\n"));
    cr_assert_null(open_with_records("{'note':'unknown-v8','version':'1'}\n"));
}

Test(format_2, unknown_chunk_is_skipped_only_if_optional)
{
    const struct trace *trace = open_with_chunk(0x80000009, "not JSON", 8);
    cr_assert(trace && !trace->is_truncated);
    cr_assert_null(open_with_chunk(9, "", 0));
}

/* Code 8 is a start. 96 and 127 are optional, and 95 is not. The bit 0x80 means "has arguments". */
Test(format_2, unknown_event_is_skipped_only_if_optional)
{
    GByteArray *payload =
        create_payload("\x60\x88\xff\x60\x88\x08\xe0", "\x09\x0a\x81\x01\x09\x05\x01\x09",
                       "\x06\x01"
                       "\x81\x01\x7f"
                       "\x02\x01"
                       "\x09\x09");
    for (size_t capacity = 1; capacity <= 8; capacity++)
        cr_assert_str_eq(format_events(payload, capacity), "1:10:3:1 1:15:4:1 1:16:4:1 ");
    cr_assert_str_eq(format_events(create_payload("\x60", "\x01", ""), 8), "");
    cr_assert_str_eq(format_events(create_payload("\x5f", "\x01", ""), 8), "error");
    cr_assert_str_eq(format_events(create_payload("\x60", "", ""), 8), "error");
    cr_assert_str_eq(format_events(create_payload("\xe0", "\x01", "\x01"), 8), "error");
}

static const char *get_fixture_path(int version, const char *name)
{
    return FORMAT(SOURCE_DIR "/tests/traces/format-%d/%s.trace", version, name);
}

static void expect_fixture_fields(int version, const char *name, uint32_t recorded_queues,
                                  bool has_javascript)
{
    g_autoptr(trace_t) trace = trace_open(get_fixture_path(version, name), nullptr);
    cr_assert(trace && trace->format_version == (uint32_t)version);
    cr_assert_eq(trace_get_loop(trace, trace->loops->len - 1)->recorded_queues, recorded_queues,
                 "%s", name);
    bool is_found = false;
    for (guint i = 0; i < trace->frames->len; i++)
        is_found |= trace_get_frame(trace, i)->language == g_intern_string("javascript");
    cr_assert_eq(is_found, has_javascript, "%s", name);
}

/* Each stored trace of format 2 holds the same recording as its namesake of format 1. */
Test(format_2, stored_traces_of_both_formats_read_alike)
{
    constexpr uint32_t all_queues = (1U << QUEUE_COUNT) - 1;
    constexpr uint32_t agent_queues = all_queues & ~(1U << QUEUE_IO | 1U << QUEUE_CLOSE);
    static const struct {
        const char *name;
        uint32_t recorded_queues; /* of the last loop */
        bool has_javascript;
    } fixtures[] = {
        {"runtime", all_queues},
        {"node", agent_queues, true},
        {"attached", 0},
        {"epoll", 0},
        {"in-process", agent_queues, true},
        {"lossy", all_queues},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fixtures); i++) {
        const char *name = fixtures[i].name;
        /* No Node fixture has a promise reaction, but those of format 2 declare the queue. */
        uint32_t underived_queues = fixtures[i].has_javascript ? 1U << QUEUE_MICROTASK : 0;
        expect_fixture_fields(1, name, fixtures[i].recorded_queues & ~underived_queues,
                              fixtures[i].has_javascript);
        expect_fixture_fields(2, name, fixtures[i].recorded_queues, fixtures[i].has_javascript);
        cr_assert(json_equal(get_json_report(get_fixture_path(1, name)),
                             get_json_report(get_fixture_path(2, name))),
                  "%s", name);
    }
}
