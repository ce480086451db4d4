#include "explain_support.h"

#include "analyzer/timeline/reader.h"

const char *run_explain(const char *names)
{
    char *text = g_strdup(run_ok(LOOPSCOPE " explain t %s", names).out);
    return defer_free(g_strdelimit(text, "\n", ' '), g_free);
}

const char *expect_order(const char *names, const char *rule, enum order_verdict verdict)
{
    const char *text = run_explain(names);
    expect_substring(text, FORMAT("Rule: %s.", rule));
    cr_assert_eq(strstr(text, "guaranteed") != nullptr, verdict == ORDER_GUARANTEED, "%s", text);
    cr_assert_eq(strstr(text, " race") != nullptr, verdict == ORDER_RACE, "%s", text);
    return text;
}

const char *get_explain_error(const char *names)
{
    return expect_status(run_command(LOOPSCOPE " explain t %s", names), 2).err;
}

struct trace *open_trace(void)
{
    struct trace *trace = trace_open("t", nullptr);
    cr_assert_not_null(trace);
    return defer_free(trace, (GDestroyNotify)trace_unref);
}

struct explanation get_explanation(const char *a, const char *b)
{
    struct explanation explanation;
    cr_assert(explain_calls(open_trace(), (const char *[]){a, b}, &explanation, nullptr));
    return explanation;
}

GArray *list_history_calls(const struct trace *trace, const struct history *history, uint32_t loop)
{
    GArray *calls = g_array_new(false, false, sizeof(struct history_entry));
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, trace_get_loop(trace, loop));
    const struct timeline_entry *entries;
    for (ssize_t count; (count = timeline_reader_read(reader, &entries, nullptr)) > 0;) {
        for (const struct timeline_entry *entry = entries; entry < entries + count; entry++) {
            if (entry->kind != TIMELINE_CALL)
                continue;
            const struct history_entry *root = history_find_root(history, entry->call.number);
            struct history_entry tick = {
                entry->call,
                trace_loop_get_site(trace_get_loop(trace, loop), entry->call.site)->queue, loop};
            g_array_append_vals(calls, root->call.number == entry->call.number ? root : &tick, 1);
        }
    }
    return calls;
}
