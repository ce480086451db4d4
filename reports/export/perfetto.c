/*
 * Calls are slices of their loop's thread. Waits, jobs, stalls and gaps overlap each other, so they
 * are asynchronous slices, which a viewer stacks by name. There can be millions of events, so
 * Jansson only quotes each name, once.
 */
#include "perfetto.h"

#include "analyzer/selection/spans.h"
#include "analyzer/timeline/call_order.h"
#include "common/base/clock.h"
#include "reports/format/finding_format.h"
#include "reports/format/json_values.h"

#include <inttypes.h>

constexpr uint64_t min_wait_slice_ns = 10 * US; /* shorter waits get no slice */

struct exporter {
    FILE *out;
    const struct analysis *analysis;
    struct time_range window;
    GHashTable *quoted; /* keyed by the address of the unquoted text */
    uint32_t loop_index;
    uint64_t last_id; /* of an asynchronous slice */
};

#define MICROSECONDS_FORMAT "%" PRIu64 ".%03u"
#define MICROSECONDS_ARGUMENTS(ns) (uint64_t)((ns) / US), (unsigned)((ns) % US)

/* `text` must outlive `exporter`. */
static const char *quote_string(const struct exporter *exporter, const char *text)
{
    char *quoted = g_hash_table_lookup(exporter->quoted, text);
    if (!quoted) {
        json_auto_t *string = json_from_text(text);
        quoted = json_dumps(string, JSON_ENCODE_ANY);
        g_hash_table_insert(exporter->quoted, (void *)text, quoted);
    }
    return quoted;
}

static const struct trace_loop *get_current_loop(const struct exporter *exporter)
{
    return trace_get_loop(exporter->analysis->trace, exporter->loop_index);
}

static const char *get_site_name(const struct exporter *exporter, const struct site *site)
{
    return frame_get_label(trace_get_frame(exporter->analysis->trace, site->callback));
}

/* The caller writes any further fields, and the closing brace. */
static void begin_event(const struct exporter *exporter, char type, const char *category,
                        const char *name, uint64_t time_ns)
{
    uint64_t offset_ns = time_ns - MIN(time_ns, exporter->analysis->start_ns);
    fprintf(exporter->out,
            ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":%s,\"pid\":%u,\"tid\":%u,"
            "\"ts\":" MICROSECONDS_FORMAT,
            type, category, quote_string(exporter, name), get_current_loop(exporter)->pid,
            get_current_loop(exporter)->tid, MICROSECONDS_ARGUMENTS(offset_ns));
}

static void write_async_slice(struct exporter *exporter, const char *category, const char *name,
                              struct time_range range)
{
    exporter->last_id++;
    for (int i = 0; i < 2; i++) {
        begin_event(exporter, "be"[i], category, name, i ? range.end_ns : range.start_ns);
        fprintf(exporter->out, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"},\"args\":{}}",
                exporter->last_id);
    }
}

static void write_call_slice(const struct exporter *exporter, const struct call *call,
                             const struct site *site)
{
    const struct trace *trace = exporter->analysis->trace;
    begin_event(exporter, 'X', "call", get_site_name(exporter, site), call->started_ns);
    fprintf(exporter->out,
            ",\"dur\":" MICROSECONDS_FORMAT ",\"args\":{\"id\":%" PRIu64
            ",\"queue\":\"%s\",\"phase\":\"%s\"",
            MICROSECONDS_ARGUMENTS(call->ended_ns - call->started_ns),
            compute_call_id(trace, exporter->loop_index, call->number), get_queue_name(site->queue),
            get_phase_name(call->phase));
    if (call->parent)
        fprintf(exporter->out, ",\"parent\":%" PRIu64,
                compute_call_id(trace, exporter->loop_index, call->parent));
    if (call->wait_kind != WAIT_UNKNOWN)
        fprintf(exporter->out, ",\"%s\":%" PRIu64,
                call->wait_kind == WAIT_EXACT ? "wait_ns" : "wait_at_most_ns",
                call_get_wait_ns(call));
    fputs("}}", exporter->out);
}

/* Some viewers bind a flow event only to a slice with the same start, so scheduled_ns gets one. */
static void write_call_slice_with_flow(const struct exporter *exporter, const struct call *call,
                                       const struct site *site)
{
    uint64_t id = compute_call_id(exporter->analysis->trace, exporter->loop_index, call->number);
    begin_event(exporter, 'X', "call", "schedule", call->scheduled_ns);
    fprintf(exporter->out, ",\"dur\":0,\"args\":{\"child\":%" PRIu64 "}}", id);
    begin_event(exporter, 's', "call", "scheduled", call->scheduled_ns);
    fprintf(exporter->out, ",\"id\":%" PRIu64 "}", id);
    write_call_slice(exporter, call, site);
    begin_event(exporter, 'f', "call", "scheduled", call->started_ns);
    fprintf(exporter->out, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", id);
}

static void write_call(struct exporter *exporter, const struct call *call)
{
    const struct site *site = trace_loop_get_site(get_current_loop(exporter), call->site);
    if (call_get_wait_ns(call) >= min_wait_slice_ns && call->enqueued_ns <= exporter->window.end_ns)
        write_async_slice(exporter, call->wait_kind == WAIT_EXACT ? "wait" : "wait at most",
                          get_site_name(exporter, site), call_get_wait_range(call));
    if (!call->number || call->started_ns > exporter->window.end_ns)
        return;
    if (call->parent && !call->previous_ns && call->scheduled_ns >= exporter->window.start_ns)
        write_call_slice_with_flow(exporter, call, site);
    else
        write_call_slice(exporter, call, site);
}

static void write_job(struct exporter *exporter, const struct job *job)
{
    const char *name = get_site_name(
        exporter, job_get_display_site(exporter->analysis->trace, get_current_loop(exporter), job));
    if (time_range_get_length(job_get_wait_range(job)) >= min_wait_slice_ns)
        write_async_slice(exporter, "pool wait", name, job_get_wait_range(job));
    if (job->began_ns)
        write_async_slice(exporter, "pool work", name, job_get_work_range(job));
}

static void write_span(const struct span *span, void *data)
{
    struct exporter *exporter = data;
    if (ferror(exporter->out))
        return;
    if (span->kind == SPAN_CALL)
        write_call(exporter, &span->entry->call);
    else if (span->kind == SPAN_JOB)
        write_job(exporter, &span->entry->job);
}

static void write_metadata(const struct exporter *exporter, const char *key, const char *label)
{
    begin_event(exporter, 'M', "__metadata", key, 0);
    fprintf(exporter->out, ",\"args\":{\"name\":%s}}", quote_string(exporter, label));
}

static void write_markers(struct exporter *exporter, const struct marker_list *list)
{
    for (guint i = 0; i < list->markers->len; i++) {
        const struct timeline_marker *marker = marker_list_get(list, i);
        exporter->loop_index = marker->loop;
        if (time_range_get_length(time_range_intersect(marker->range, exporter->window)))
            write_async_slice(exporter, marker->finding ? "stall" : "gap",
                              marker->finding ? get_finding_cause_name(marker->finding)
                                              : "lost events",
                              marker->range);
    }
}

bool perfetto_print(FILE *out, const struct analysis *analysis, struct time_range window,
                    GError **error)
{
    g_autoptr(GHashTable) quoted = g_hash_table_new_full(nullptr, nullptr, nullptr, free);
    struct exporter exporter = {out, analysis, window, quoted};
    fprintf(out,
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"cat\":\"__metadata\","
            "\"name\":\"command\",\"pid\":0,\"tid\":0,\"ts\":0,\"args\":{\"name\":%s}}",
            quote_string(&exporter, analysis->trace->command));
    for (; exporter.loop_index < analysis->loops->len; exporter.loop_index++) {
        write_metadata(&exporter, "process_name", get_current_loop(&exporter)->process_name);
        write_metadata(&exporter, "thread_name", "event loop");
        if (!visit_spans(analysis->trace, exporter.loop_index, window, write_span, &exporter,
                         error))
            return false;
    }
    write_markers(&exporter, &analysis->stall_markers);
    write_markers(&exporter, &analysis->gap_markers);
    fputs("\n]}\n", out);
    return true;
}
