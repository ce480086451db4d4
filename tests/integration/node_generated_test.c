/*
 * Random Node programs, each run under several timings. LOOPSCOPE_TEST_SEED and
 * LOOPSCOPE_TEST_CASES choose other programs.
 */
#include "tests/support/explain_support.h"
#include "tests/support/nodes.h"

SUITE(node_generated);

enum {
    DEFAULT_PROGRAM_COUNT = 4,
    FORMAT_COUNT = 2, /* CommonJS, and an ES module */
    TIMING_COUNT = 4,
};

/* A call that the program logs. Its label is the same under every timing. */
struct logged_call {
    struct history_entry entry;
    const char *label;
};

struct order_totals {
    int guaranteed_count;
    int reversed_count;
};

static unsigned get_program_count(void)
{
    return get_env_unsigned("LOOPSCOPE_TEST_CASES", DEFAULT_PROGRAM_COUNT);
}

/* Records one loop for each program, format and timing. Returns the line that each printed. */
static GStrv record_programs(const char *node, const char *options)
{
    run_ok("node " NODE_FIXTURE("generate_programs.mjs") " %u %u",
           get_env_unsigned("LOOPSCOPE_TEST_SEED", 1), get_program_count());
    struct command_result result =
        run_ok(PLAIN_LOOPSCOPE " record -o t %s -- sh -c 'for program in *.?js; do "
                               "for timing in $(seq %d); do %s $program $timing; done; done'",
               options, TIMING_COUNT, node);
    return defer_free(g_strsplit(result.out, "\n", 0), (GDestroyNotify)g_strfreev);
}

static bool is_logged(const struct frame *frame, enum queue queue)
{
    return g_regex_match_simple("^f[0-9]*$", frame->function, 0, 0) ||
           (queue == QUEUE_MICROTASK && g_str_equal(frame->function, "(top level)"));
}

/* Appends what the program must have printed to `expected_output`. */
static GArray *list_logged_calls(const struct trace *trace, const struct history *history,
                                 uint32_t loop, GString *expected_output)
{
    g_autoptr(GArray) entries = list_history_calls(trace, history, loop);
    GArray *calls = g_array_new(false, false, sizeof(struct logged_call));
    for (guint i = 0; i < entries->len; i++) {
        struct history_entry entry = g_array_index(entries, struct history_entry, i);
        const struct frame *frame =
            trace_get_frame(trace, trace_get_site(trace, loop, entry.call.site)->callback);
        if (!is_logged(frame, entry.queue))
            continue;
        const char *label = FORMAT("%s:%u,", frame->function, frame->line);
        bool is_repeat = strstr(expected_output->str, label); /* `for await` resumes twice */
        g_string_append(expected_output, label);
        g_array_append_vals(
            calls, &(struct logged_call){entry, is_repeat ? FORMAT("%s2", label) : label}, 1);
    }
    return calls;
}

/* Maps "A before B" to whether any run has called that order guaranteed. */
static void add_verdicts(GHashTable *verdicts, struct history *history, const GArray *calls)
{
    const struct logged_call *end = (const struct logged_call *)calls->data + calls->len;
    for (const struct logged_call *a = (const struct logged_call *)calls->data; a < end; a++) {
        for (const struct logged_call *b = a + 1; b < end; b++) {
            struct order_explanation order;
            order_explain(history, &a->entry, &b->entry, &order);
            char *pair = g_strjoin(" before ", a->label, b->label, nullptr);
            bool is_guaranteed =
                order.verdict == ORDER_GUARANTEED || g_hash_table_lookup(verdicts, pair);
            g_hash_table_insert(verdicts, pair, GINT_TO_POINTER(is_guaranteed));
        }
    }
}

static void check_verdicts(GHashTable *verdicts, const char *program, struct order_totals *totals)
{
    GHashTableIter iterator;
    void *pair;
    void *is_guaranteed;
    g_hash_table_iter_init(&iterator, verdicts);
    while (g_hash_table_iter_next(&iterator, &pair, &is_guaranteed)) {
        g_auto(GStrv) labels = g_strsplit(pair, " before ", 2);
        g_autofree char *reverse = g_strjoin(" before ", labels[1], labels[0], nullptr);
        bool is_reversed = g_hash_table_contains(verdicts, reverse);
        if (is_guaranteed && is_reversed)
            cr_assert_fail("%s: %s is guaranteed, but was reversed", program, (char *)pair);
        totals->guaranteed_count += is_guaranteed != nullptr;
        totals->reversed_count += is_reversed;
    }
}

static struct order_totals check_programs(const char *node, bool records_promises)
{
    GStrv printed = record_programs(node, records_promises ? "--promises" : "");
    const struct trace *trace = open_trace();
    struct order_totals totals = {};
    cr_assert_eq(trace->loops->len, get_program_count() * FORMAT_COUNT * TIMING_COUNT);
    for (uint32_t first = 0; first < trace->loops->len; first += TIMING_COUNT) {
        g_autoptr(GHashTable) verdicts =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
        uint32_t file_index = first / TIMING_COUNT;
        const char *program = FORMAT("%s %03u.%s", node, file_index / FORMAT_COUNT,
                                     file_index % FORMAT_COUNT ? "mjs" : "cjs");
        for (uint32_t loop = first; loop < first + TIMING_COUNT; loop++) {
            g_autoptr(history_t) history = history_load(trace, loop, UINT64_MAX, nullptr);
            g_autoptr(GString) recorded = g_string_new(nullptr);
            g_autoptr(GArray) calls = list_logged_calls(trace, history, loop, recorded);
            if (records_promises)
                cr_assert_str_eq(recorded->str, printed[loop], "%s\nrecorded %s\nprinted  %s",
                                 program, recorded->str, printed[loop]);
            add_verdicts(verdicts, history, calls);
        }
        check_verdicts(verdicts, program, &totals);
    }
    return totals;
}

Test(node_generated, recorded_order_is_the_printed_order_and_guarantees_hold)
{
    FOR_EACH_NODE (node) {
        struct order_totals totals = check_programs(*node, true);
        cr_assert_gt(totals.guaranteed_count, 50 * (int)get_program_count(), "too few proofs");
        cr_assert_gt(totals.reversed_count, 0, "the timings do not differ");
    }
}

Test(node_generated, guarantees_hold_without_the_reactions)
{
    FOR_EACH_NODE (node)
        cr_assert_gt(check_programs(*node, false).guaranteed_count, 0, "too few proofs");
}
