#include "explanation.h"

#include "analyzer/model/loop_profile.h"
#include "analyzer/timeline/call_order.h"
#include "common/base/clock.h"
#include "order_format.h"
#include "reports/format/finding_format.h"
#include "reports/format/table.h"
#include "reports/format/text_output.h"

enum {
    MIN_CAUSE_PERCENT = 1,         /* of the wait; a smaller cause gets no row */
    MIN_LONGEST_CALL_PERCENT = 10, /* of a blocker's time; a shorter call is not representative */
};

static const struct frame *get_callback_frame(const struct trace *trace, uint32_t loop,
                                              uint32_t site)
{
    return trace_get_frame(trace, trace_get_site(trace, loop, site)->callback);
}

static const char *get_call_name(const struct trace *trace, const struct call_match *match)
{
    return frame_get_label(get_callback_frame(trace, match->loop, match->call.site));
}

/* The name of an interpreted function does not identify it, and an async one has many lines. */
static char *format_call_callback(const struct trace *trace, const struct call_match *match)
{
    const struct frame *frame = get_callback_frame(trace, match->loop, match->call.site);
    return frame->language ? format_frame(frame) : g_strdup(frame->function);
}

/* The line that scheduled the call, or else the call that did. */
static char *format_scheduler(const struct trace *trace, const struct call_match *match)
{
    const struct call *call = &match->call;
    const struct frame *line =
        trace_get_frame(trace, trace_get_site(trace, match->loop, call->site)->scheduler);
    if (!frame_is_synthetic(line) || !call->parent)
        return format_frame(line);
    g_autofree char *parent =
        format_frame(get_callback_frame(trace, match->loop, call->parent_site));
    return g_strdup_printf("#%" G_GUINT64_FORMAT " %s",
                           compute_call_id(trace, match->loop, call->parent), parent);
}

static void add_timestamp(struct table *table, const struct explanation *explanation,
                          uint64_t time_ns)
{
    table_add_cell(table, "%s",
                   time_ns ? format_timestamp(explanation->start_ns, time_ns).text : "unknown");
}

static void print_calls(FILE *out, const struct trace *trace, const struct explanation *explanation)
{
    struct table *table = table_new("lllrrrrl");
    table_add_row(table, (const char *[]){"Call", "callback", "kind", "scheduled", "ready",
                                          "started", "waited", "scheduled by"});
    for (const struct call_match *match = explanation->calls;
         match < explanation->calls + explanation->call_count; match++) {
        const struct call *call = &match->call;
        const struct site *site = trace_get_site(trace, match->loop, call->site);
        g_autofree char *scheduler = format_scheduler(trace, match);
        g_autofree char *callback = format_call_callback(trace, match);
        table_add_cell(table, "#%" G_GUINT64_FORMAT,
                       compute_call_id(trace, match->loop, call->number));
        table_add_cell(table, "%s", callback);
        table_add_cell(table, "%s", get_callback_noun(site->queue, site->source));
        add_timestamp(table, explanation, call->scheduled_ns);
        add_timestamp(table, explanation, call->wait_kind == WAIT_EXACT ? call->enqueued_ns : 0);
        add_timestamp(table, explanation, call->started_ns);
        table_add_cell(table, "%s%s", call->wait_kind == WAIT_UPPER_BOUND ? "at most " : "",
                       call->wait_kind == WAIT_UNKNOWN
                           ? "unknown"
                           : format_duration(call_get_wait_ns(call)).text);
        table_add_cell(table, "%s", scheduler);
    }
    table_finish(table, out);
}

static void print_job(FILE *out, const struct trace *trace, const struct call_match *match)
{
    const struct call *call = &match->call;
    if (trace_get_site(trace, match->loop, call->site)->source != SOURCE_JOB ||
        !call->work_began_ns || !call->scheduled_ns)
        return;
    g_autofree char *text = g_strdup_printf(
        "The job of %s waited %s for a free pool thread, worked for %s, and then waited %s for "
        "the loop.",
        get_call_name(trace, match),
        format_duration(call_get_worker_wait_ns(trace, match->loop, call)).text,
        format_duration(call->enqueued_ns - call->work_began_ns).text,
        format_duration(call_get_wait_ns(call)).text);
    fputc('\n', out);
    print_paragraph(out, text);
}

static void add_blocker(struct table *table, const struct trace *trace, uint32_t loop,
                        const struct blocker *blocker)
{
    const struct site *site = trace_get_site(trace, loop, blocker->longest.site);
    const struct diagnosis *stall = &blocker->diagnosis;
    g_autoptr(GString) text = g_string_new("behind ");
    if (blocker->call_count > 1)
        g_string_append_printf(text, "%s calls of ", format_count(blocker->call_count).text);
    g_string_append(text, frame_get_label(trace_get_frame(trace, site->callback)));
    if (site->queue == QUEUE_MAIN)
        g_string_append(text, " (the main script)");
    if (stall->stack && stall->cause_frame &&
        blocker->longest_ns >= blocker->total_ns * MIN_LONGEST_CALL_PERCENT / 100) {
        g_autofree char *state = format_thread_state(stall);
        g_autofree char *location = format_frame(stall->cause_frame);
        g_string_append_printf(text, "%s %s, in %s",
                               blocker->call_count > 1 ? "; the longest was" : ":", state,
                               location);
    }
    table_add_cell(table, "  %s", format_duration(blocker->total_ns).text);
    table_add_cell(table, "%s", text->str);
}

static void print_wait_breakdown(FILE *out, const struct trace *trace,
                                 const struct call_match *match,
                                 const struct wait_breakdown *breakdown)
{
    const struct {
        uint64_t ns;
        const char *label;
    } other_causes[] = {
        {breakdown->other_calls_ns, "behind other callbacks"},
        {breakdown->runnable_ns, "while the loop's thread waited for a CPU"},
        {breakdown->throttled_ns, "throttled by the cgroup's CPU quota"},
        {breakdown->stopped_ns, "while the process was stopped"},
        {breakdown->remainder_ns, find_omitted_microtasks_note(trace_get_loop(trace, match->loop))
                                      ? "while the loop polled, or ran code that has no record"
                                      : "while the loop polled, or was between callbacks"},
    };
    uint64_t min_ns = MAX(call_get_wait_ns(&match->call) * MIN_CAUSE_PERCENT / 100, 1);
    struct table *table = table_new("rl");
    print_line(out, "Where %s wait of %s went:",
               match->call.wait_kind == WAIT_UPPER_BOUND ? "the longest possible" : "the",
               get_call_name(trace, match));
    for (int i = 0; i < breakdown->blocker_count && breakdown->blockers[i].total_ns >= min_ns; i++)
        add_blocker(table, trace, match->loop, &breakdown->blockers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(other_causes); i++) {
        if (other_causes[i].ns >= min_ns) {
            table_add_cell(table, "  %s", format_duration(other_causes[i].ns).text);
            table_add_cell(table, "%s", other_causes[i].label);
        }
    }
    table_finish(table, out);
}

static void print_order(FILE *out, const struct trace *trace, const struct explanation *explanation)
{
    for (int i = 0; i < explanation->order.link_count; i++) {
        g_autofree char *text = format_order_link(trace, explanation, i);
        print_paragraph(out, text);
    }
    g_autofree char *verdict = format_order_verdict(trace, explanation);
    fputc('\n', out);
    print_paragraph(out, verdict);
}

static void print_wait_summary(FILE *out, const struct trace *trace, const struct call_match *match)
{
    const struct call *call = &match->call;
    uint64_t queued_ns = call_get_worker_wait_ns(trace, match->loop, call);
    const char *bound = call->wait_kind == WAIT_UPPER_BOUND ? "at most " : "";
    struct short_string wait = format_duration(call_get_wait_ns(call));
    const char *name = get_call_name(trace, match);
    if (call->wait_kind == WAIT_UNKNOWN)
        print_line(out, "The trace does not show when %s became ready, so its wait is unknown.",
                   name);
    else if (queued_ns > MAX(call_get_wait_ns(call), MIN_LATE_WAIT_NS))
        print_line(out, "%s was late because its job waited %s for a pool thread.", name,
                   format_duration(queued_ns).text);
    else if (call_was_late(call))
        print_line(out, "%s waited %s%s after it was ready to run.", name, bound, wait.text);
    else
        print_line(out, "%s was not late: it waited %s%s.", name, bound, wait.text);
    if (match->count > 1 && call->wait_kind != WAIT_UNKNOWN)
        print_line(out, "Of its %s calls, this one waited longest.",
                   format_count(match->count).text);
}

static void print_order_summary(FILE *out, const struct trace *trace,
                                const struct explanation *explanation)
{
    const struct call_match *first = &explanation->calls[0];
    const struct call_match *second = &explanation->calls[1];
    bool is_inverted =
        second->call.scheduled_ns && second->call.scheduled_ns < first->call.scheduled_ns;
    if (g_str_equal(get_call_name(trace, first), get_call_name(trace, second)))
        print_line(out, "Call #%" G_GUINT64_FORMAT " of %s ran before call #%" G_GUINT64_FORMAT ".",
                   compute_call_id(trace, first->loop, first->call.number),
                   get_call_name(trace, first),
                   compute_call_id(trace, second->loop, second->call.number));
    else if (explanation->is_reversed)
        print_line(out, "%s ran after %s%s.", get_call_name(trace, second),
                   get_call_name(trace, first),
                   is_inverted ? ", although it was scheduled first" : "");
    else
        print_line(out, "%s ran before %s%s.", get_call_name(trace, first),
                   get_call_name(trace, second),
                   is_inverted ? ", although it was scheduled later" : "");
    if (first->count > 1 || second->count > 1)
        print_line(
            out,
            "This is the first such pair. For another, give ids from 'loopscope report --calls'.");
}

static void print_omissions(FILE *out, const struct trace *trace,
                            const struct explanation *explanation)
{
    const char *note = nullptr;
    for (int i = 0; !note && i < explanation->call_count; i++)
        note = find_omitted_microtasks_note(trace_get_loop(trace, explanation->calls[i].loop));
    if (note) {
        fputc('\n', out);
        print_paragraph(out, note);
    }
}

void explanation_print(FILE *out, const struct trace *trace, const struct explanation *explanation)
{
    const struct call_match *first = &explanation->calls[0];
    if (explanation->call_count == 1)
        print_wait_summary(out, trace, first);
    else
        print_order_summary(out, trace, explanation);
    fputc('\n', out);
    print_calls(out, trace, explanation);
    for (int i = 0; i < explanation->call_count; i++)
        print_job(out, trace, &explanation->calls[i]);
    if (call_was_late(&first->call)) {
        fputc('\n', out);
        print_wait_breakdown(out, trace, first, &explanation->wait_breakdown);
    }
    if (explanation->call_count == 2) {
        fputc('\n', out);
        print_order(out, trace, explanation);
    }
    print_omissions(out, trace, explanation);
}
