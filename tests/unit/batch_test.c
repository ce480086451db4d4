/* Decoding of batches. The target writes them, so they may be invalid. */
#include "tests/support/support.h"
#include "tracer/loops/batch_decoder.h"

struct sink {
    GArray *events;
    uint32_t site_count;
    struct site_key last_site;
};

static uint32_t find_site(void *context, const struct site_key *key)
{
    cr_assert(key->queue < QUEUE_COUNT && key->source < SOURCE_COUNT);
    struct sink *sink = context;
    sink->last_site = *key;
    return sink->site_count++;
}

static void append_events(void *context, const struct event *events, size_t count)
{
    g_array_append_vals(((struct sink *)context)->events, events, (guint)count);
}

static struct batch_decoder create_decoder(struct sink *sink)
{
    *sink = (struct sink){g_array_new(false, false, sizeof(struct event))};
    return (struct batch_decoder){find_site, append_events, sink, .tick_scale = UINT64_C(1) << 31};
}

/* One call of 50 ns, at `sequence` + 1 microseconds. */
static struct batch create_one_call_batch(uint64_t sequence)
{
    return (struct batch){
        {.sequence = sequence, .first_event = 2 * sequence, .used_words = 7},
        {WORD_SYNC, (sequence + 1) * US, WORD_SITE, 1, 2, WORD_START,
         WORD_END | 100 << WORD_TICKS_SHIFT},
    };
}

Test(batch, partial_then_complete_read_yields_each_event_once)
{
    struct sink sink;
    struct batch_decoder decoder = create_decoder(&sink);
    g_autoptr(GArray) events = sink.events;
    struct batch batch = create_one_call_batch(0);
    batch.header.used_words = 6;
    batch_decoder_decode(&decoder, &batch);
    cr_assert_eq(events->len, 1);
    batch.header.used_words = 7;
    batch_decoder_decode(&decoder, &batch);
    batch_decoder_decode(&decoder, &batch);
    cr_assert_eq(events->len, 2);
    cr_assert_eq(g_array_index(events, struct event, 1).time_ns, 1050);
}

Test(batch, missing_batches_become_a_gap_with_their_event_count)
{
    struct sink sink;
    struct batch_decoder decoder = create_decoder(&sink);
    g_autoptr(GArray) events = sink.events;
    static const uint64_t arrivals[] = {0, 4, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(arrivals); i++) {
        struct batch batch = create_one_call_batch(arrivals[i]);
        batch_decoder_decode(&decoder, &batch);
    }
    cr_assert_eq(events->len, 5);
    cr_assert_eq(g_array_index(events, struct event, 2).kind, EVENT_GAP);
    cr_assert_eq(g_array_index(events, struct event, 2).lost_count, 6);
}

static bool has_valid_events(const struct sink *sink)
{
    uint64_t time_ns = 0;
    for (guint i = 0; i < sink->events->len; i++) {
        const struct event *event = &g_array_index(sink->events, struct event, i);
        if (event->kind >= EVENT_KIND_COUNT || event->phase >= PHASE_COUNT ||
            event->time_ns >= TIME_LIMIT_NS ||
            (event_has_site(event->kind) && event->site >= sink->site_count))
            return false;
        if (!event_is_out_of_order(event->kind) && event->time_ns < time_ns)
            return false;
        time_ns = event_is_out_of_order(event->kind) ? time_ns : event->time_ns;
    }
    return true;
}

Test(batch, random_words_yield_only_valid_events)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint total = 0;
    for (int iteration = 0; iteration < 2000; iteration++) {
        struct sink sink;
        struct batch_decoder decoder = create_decoder(&sink);
        g_autoptr(GArray) events = sink.events;
        struct batch batch = create_one_call_batch(0);
        batch.header.used_words = g_rand_boolean(random) ? 7 + g_rand_int(random) % 40 : UINT64_MAX;
        for (int i = 7; i < 50; i++) {
            uint64_t word = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
            batch.words[i] = g_rand_boolean(random) ? word : word >> 8 & ~UINT64_C(0x7fc8);
        }
        batch_decoder_decode(&decoder, &batch);
        cr_assert(has_valid_events(&sink), "round %d", iteration);
        total += events->len;
    }
    cr_assert_gt(total, 4 * 2000);
}

Test(batch, interpreted_site_requires_two_terminated_strings)
{
    static const struct {
        uint64_t size;
        uint64_t used;
        uint32_t sites;
    } cases[] = {{7, 2, 1}, {7, 1, 0}, {6, 2, 0}, {2, 2, 0}, {0, 2, 0}, {9999, BATCH_WORDS, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct sink sink;
        struct batch_decoder decoder = create_decoder(&sink);
        g_autoptr(GArray) events = sink.events;
        struct batch batch = {{.used_words = cases[i].used},
                              {WORD_INTERPRETED_SITE | cases[i].size << WORD_TICKS_SHIFT}};
        memcpy(&batch.words[1], "f\0a.js", 7);
        batch_decoder_decode(&decoder, &batch);
        cr_assert_eq(sink.site_count, cases[i].sites, "case %zu", i);
        cr_assert_eq(events->len, !cases[i].sites); /* a gap */
    }
}

Test(batch, invalid_first_event_index_is_ignored)
{
    struct sink sink;
    struct batch_decoder decoder = create_decoder(&sink);
    g_autoptr(GArray) events = sink.events;
    struct batch batch = create_one_call_batch(1);
    batch.header.first_event = UINT64_MAX;
    batch_decoder_decode(&decoder, &batch);
    cr_assert(decoder.event_count == 2 && events->len == 2);
}

static uint64_t encode_extension(uint64_t type, uint64_t word_count)
{
    return WORD_EXTENSION | word_count << WORD_TICKS_SHIFT | type << WORD_SLOT_SHIFT;
}

static struct sink decode_batch(const struct batch *batch)
{
    struct sink sink;
    struct batch_decoder decoder = create_decoder(&sink);
    defer_free(sink.events, (GDestroyNotify)g_array_unref);
    batch_decoder_decode(&decoder, batch);
    return sink;
}

static void expect_event_kinds(const struct sink *sink, const enum event_kind *expected,
                               size_t count)
{
    cr_assert_eq(sink->events->len, count);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(g_array_index(sink->events, struct event, i).kind, expected[i], "event %zu",
                     i);
}

#define EXPECT_EVENT_KINDS(sink, ...)                                                              \
    expect_event_kinds(sink, (enum event_kind[]){__VA_ARGS__},                                     \
                       G_N_ELEMENTS(((enum event_kind[]){__VA_ARGS__})))

SUITE(batch_versions);

Test(batch_versions, unknown_extensions_are_skipped)
{
    struct batch batch = {{.used_words = 9},
                          {WORD_SITE, 1, 2, encode_extension(999, 0), WORD_START,
                           encode_extension(999, 2), WORD_CLOSE, WORD_CLOSE, WORD_END}};
    struct sink sink = decode_batch(&batch);
    EXPECT_EVENT_KINDS(&sink, EVENT_START, EVENT_END);
    cr_assert_eq(sink.site_count, 1);
}

Test(batch_versions, extension_past_the_used_words_is_a_gap)
{
    struct batch batch = {{.used_words = 3}, {WORD_SLEEP, encode_extension(999, 2), 0, 0}};
    struct sink sink = decode_batch(&batch);
    EXPECT_EVENT_KINDS(&sink, EVENT_SLEEP, EVENT_GAP);
}

Test(batch_versions, site_details_give_the_source_and_the_column)
{
    static const struct {
        uint64_t queue, type, word_count, source;
        uint32_t expected_source, expected_column;
    } cases[] = {
        {QUEUE_IO, EXTENSION_SITE_DETAILS, 1, SOURCE_READ, SOURCE_READ, 17},
        {QUEUE_IO, EXTENSION_SITE_DETAILS, 3, SOURCE_READ, SOURCE_READ, 17},
        {QUEUE_IO, EXTENSION_SITE_DETAILS, 1, SOURCE_COUNT, SOURCE_OTHER, 17},
        {QUEUE_TICK, EXTENSION_SITE_DETAILS, 1, SOURCE_READ, SOURCE_OTHER, 17},
        {QUEUE_IO, EXTENSION_SITE_DETAILS, 0, SOURCE_READ, SOURCE_OTHER, 0},
        {QUEUE_IO, 999, 1, SOURCE_READ, SOURCE_OTHER, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct batch batch = {
            {.used_words = 4 + cases[i].word_count},
            {WORD_INTERPRETED_SITE | cases[i].queue << WORD_PHASE_SHIFT | 7 << WORD_TICKS_SHIFT, 0,
             encode_extension(cases[i].type, cases[i].word_count), cases[i].source << 32 | 17}};
        memcpy(&batch.words[1], "f\0a.js", 7);
        batch.words[3 + cases[i].word_count] = WORD_START;
        struct sink sink = decode_batch(&batch);
        EXPECT_EVENT_KINDS(&sink, EVENT_START);
        cr_assert_eq(sink.last_site.source, cases[i].expected_source, "case %zu", i);
        cr_assert_eq(sink.last_site.column, cases[i].expected_column, "case %zu", i);
    }
}

Test(batch_versions, header_of_version_2_names_its_agent)
{
    struct batch_header header = {2, .flags = BATCH_COUNTS_POLLS, .agent_id = 999};
    cr_assert(batch_header_is_supported(&header) && batch_header_counts_polls(&header));
    cr_assert_eq(batch_header_get_agent_id(&header), 999);
    cr_assert_not(batch_header_counts_polls(&(struct batch_header){2}));
    cr_assert_not(batch_header_is_supported(&(struct batch_header){0}));
    cr_assert_not(batch_header_is_supported(&(struct batch_header){BATCH_VERSION + 1}));
}

/* A fixture is the used part of a batch that the emitter of version 1 wrote. */
static const struct batch *load_version_1_batch(const char *name)
{
    struct batch *batch = defer_free(g_new0(struct batch, 1), g_free);
    FILE *file = fopen(FORMAT(SOURCE_DIR "/tests/traces/batch-1/%s.batch", name), "r");
    cr_assert_not_null(file);
    size_t size = fread(batch, 1, sizeof *batch, file);
    fclose(file);
    cr_assert_eq(size, sizeof batch->header + batch->header.used_words * sizeof *batch->words);
    cr_assert(batch->header.version == 1 && batch_header_is_supported(&batch->header));
    cr_assert(batch->header.worker_count == 4 && !batch->header.is_last);
    return batch;
}

/* The script queued a tick, cleared an immediate and set a 5 ms timer, which queued a job. */
Test(batch_versions, version_1_batch_of_libloopscope_decodes)
{
    const struct batch *batch = load_version_1_batch("libloopscope");
    cr_assert_eq(batch_header_get_agent_id(&batch->header), AGENT_LIBLOOPSCOPE);
    cr_assert(batch_header_counts_polls(&batch->header) && batch->header.poll_count == 2);
    cr_assert_eq(batch->header.registration.poll_fd, 3);
    struct sink sink = decode_batch(batch);
    EXPECT_EVENT_KINDS(&sink, EVENT_SCHEDULE, EVENT_START, EVENT_SCHEDULE, EVENT_SCHEDULE,
                       EVENT_CANCEL, EVENT_SCHEDULE, EVENT_DUE, EVENT_NEXT, EVENT_END, EVENT_SLEEP,
                       EVENT_DUE, EVENT_START, EVENT_SCHEDULE, EVENT_JOB, EVENT_END, EVENT_SLEEP,
                       EVENT_DUE, EVENT_WORK, EVENT_DUE, EVENT_START);
    cr_assert_eq(g_array_index(sink.events, struct event, 6).delay_ms, 5);
    cr_assert(sink.site_count == 6 && sink.last_site.source == SOURCE_WORK);
}

/* The script queued a tick, and set a timer for the function `dump` of line 3. */
Test(batch_versions, version_1_batch_of_node_decodes)
{
    const struct batch *batch = load_version_1_batch("node");
    cr_assert_eq(batch_header_get_agent_id(&batch->header), AGENT_NODE);
    cr_assert_not(batch_header_counts_polls(&batch->header));
    struct sink sink = decode_batch(batch);
    EXPECT_EVENT_KINDS(&sink, EVENT_SCHEDULE, EVENT_START, EVENT_SCHEDULE, EVENT_SCHEDULE,
                       EVENT_DUE, EVENT_START, EVENT_END, EVENT_START);
    cr_assert_str_eq(sink.last_site.name, "dump");
    cr_assert(sink.last_site.line == 3 && sink.last_site.column == 0);
}
