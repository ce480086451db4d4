#include "analysis.h"

#include "adjusted_clock.h"
#include "analyzer/timeline/reader.h"
#include "loop_analysis.h"

enum {
    MAX_MARKERS = 200000,
};

struct analysis_pass {
    struct analysis *analysis;
    const struct analysis_options *options;
    struct callback_table *callbacks;
    struct finding_table *findings;
    uint64_t chunks_done; /* of the loops before this one */
};

static struct finding *report_stall(const struct loop_context *context,
                                    const struct diagnosis *diagnosis, struct time_range range)
{
    const struct analysis_pass *pass = context->data;
    struct finding *finding = finding_table_add(pass->findings, diagnosis);
    marker_list_add(&pass->analysis->stall_markers,
                    (struct timeline_marker){range, finding, context->index});
    return finding;
}

static void report_progress(const struct analysis_pass *pass, uint32_t loop_chunk_count)
{
    uint64_t chunks_done = pass->chunks_done + loop_chunk_count;
    if (pass->options->on_progress)
        pass->options->on_progress((double)chunks_done /
                                       (double)pass->analysis->trace->event_chunk_count,
                                   pass->options->data);
}

static bool read_loop(struct analysis_pass *pass, struct loop_analysis *loop, GError **error)
{
    struct analysis *analysis = pass->analysis;
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(analysis->trace, loop->context.loop);
    g_autoptr(adjusted_clock_t) clock =
        pass->options->uses_adjusted_clock ? adjusted_clock_new(analysis->trace) : nullptr;
    const struct timeline_entry *entries;
    ssize_t count;
    uint32_t chunk_count = 0;
    while ((count = timeline_reader_read(reader, &entries, error)) > 0) {
        if (clock)
            count = (ssize_t)adjusted_clock_adjust_entries(clock, &entries, count);
        loop_analysis_process_entries(loop, entries, count);
        if (timeline_reader_get_chunks_read(reader) != chunk_count)
            report_progress(pass, chunk_count = timeline_reader_get_chunks_read(reader));
    }
    pass->chunks_done += chunk_count;
    analysis->excluded_ns += clock ? adjusted_clock_get_excluded_ns(clock) : 0;
    analysis->event_count += timeline_reader_get_counts(reader).event_count;
    analysis->lost_event_count += timeline_reader_get_counts(reader).lost_event_count;
    return count == 0;
}

static bool analyse_loop(struct analysis_pass *pass, uint32_t index, GError **error)
{
    struct analysis *analysis = pass->analysis;
    struct loop_context context = {analysis->trace, trace_get_loop(analysis->trace, index),
                                   index,           analysis->threshold_ns,
                                   report_stall,    pass};
    struct loop_analysis loop;
    loop_analysis_init(&loop, context, pass->callbacks, &analysis->gap_markers);
    bool succeeded = read_loop(pass, &loop, error);
    struct loop_summary summary = {context.loop, loop.activity, loop_analysis_finish(&loop)};
    g_array_append_val(analysis->loops, summary);
    return succeeded;
}

static void compute_totals(struct analysis *analysis)
{
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        call_times_merge(&analysis->queues[callback->queue], &callback->times);
        analysis->call_count += callback->times.run.count;
    }
    for (guint i = 0; i < analysis->loops->len; i++) {
        const struct loop_summary *loop = analysis_get_loop(analysis, i);
        uint64_t first_ns = loop->activity.first_ns;
        if (first_ns && (!analysis->start_ns || first_ns < analysis->start_ns))
            analysis->start_ns = first_ns;
        analysis->end_ns = MAX(analysis->end_ns, loop->activity.last_ns);
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            histogram_merge(&analysis->phases[phase], &loop->activity.phases[phase]);
        analysis->stalls.count += loop->stalls.count;
        analysis->stalls.total_ns += loop->stalls.total_ns;
    }
}

struct analysis *analyse_trace(const struct trace *trace, const struct analysis_options *options,
                               GError **error)
{
    g_autoptr(analysis_t) analysis = g_new0(struct analysis, 1);
    analysis->trace = trace;
    analysis->threshold_ns = options->threshold_ns;
    analysis->lost_event_count = trace->lost_kernel_events;
    analysis->loops = g_array_new(false, false, sizeof(struct loop_summary));
    marker_list_init(&analysis->stall_markers, MAX_MARKERS);
    marker_list_init(&analysis->gap_markers, MAX_MARKERS);

    struct analysis_pass pass = {analysis, options, callback_table_new(trace), finding_table_new(),
                                 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < trace->loops->len; i++)
        succeeded = (options->is_loop_excluded && options->is_loop_excluded[i]) ||
                    analyse_loop(&pass, i, error);
    analysis->callbacks = callback_table_finish(pass.callbacks);
    analysis->findings = finding_table_finish(pass.findings);
    compute_totals(analysis);
    return succeeded ? g_steal_pointer(&analysis) : nullptr;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    for (int i = 0; i < QUEUE_COUNT; i++)
        call_times_clear(&analysis->queues[i]);
    for (int i = 0; i < PHASE_COUNT; i++)
        histogram_clear(&analysis->phases[i]);
    for (guint i = 0; i < analysis->loops->len; i++)
        activity_clear(&g_array_index(analysis->loops, struct loop_summary, i).activity);
    g_array_unref(analysis->loops);
    g_ptr_array_unref(analysis->findings);
    g_ptr_array_unref(analysis->callbacks);
    marker_list_clear(&analysis->stall_markers);
    marker_list_clear(&analysis->gap_markers);
    g_free(analysis);
}
