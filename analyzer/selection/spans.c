#include "spans.h"

#include "analyzer/timeline/reader.h"

struct span_builder {
    const struct trace_loop *loop;
    uint64_t woke_ns; /* 0 unless the loop is busy */
};

static struct span create_span(enum span_kind kind, uint64_t start_ns, uint64_t end_ns,
                               const struct timeline_entry *entry)
{
    return (struct span){kind, start_ns, {start_ns, end_ns}, entry};
}

/* The result's `entry` is NULL if `entry` ends no span. */
static inline struct span build_span(struct span_builder *builder,
                                     const struct timeline_entry *entry)
{
    const struct call *call = &entry->call;
    if (entry->kind == TIMELINE_CALL || entry->kind == TIMELINE_WAITING ||
        entry->kind == TIMELINE_NOT_RUN)
        return (struct span){
            entry->kind == TIMELINE_NOT_RUN ? SPAN_NOT_RUN : SPAN_CALL,
            call_get_pending_ns(call, trace_loop_get_site(builder->loop, call->site)),
            call_get_run_range(call), entry};
    if (entry->kind == TIMELINE_JOB)
        return create_span(SPAN_JOB, job_get_wait_range(&entry->job).start_ns, entry->job.ended_ns,
                           entry);
    if (entry->kind == TIMELINE_SAMPLE)
        return create_span(SPAN_SAMPLE, entry->sample.start_ns, entry->sample.end_ns, entry);
    if (!timeline_entry_changes_state(entry))
        return (struct span){};
    uint64_t woke_ns = builder->woke_ns;
    builder->woke_ns = entry->kind == TIMELINE_WAKE ? entry->time_ns : 0;
    return create_span(SPAN_ITERATION, woke_ns, entry->time_ns, woke_ns ? entry : nullptr);
}

bool visit_spans(const struct trace *trace, uint32_t loop, struct time_range window,
                 span_visitor visit, void *data, GError **error)
{
    struct span_builder builder = {trace_get_loop(trace, loop)};
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, builder.loop);
    const struct timeline_entry *entries;
    ssize_t count;
    while ((count = timeline_reader_read(reader, &entries, error)) > 0) {
        for (const struct timeline_entry *entry = entries; entry < entries + count; entry++) {
            struct span span = build_span(&builder, entry);
            if (span.entry && span.range.end_ns >= window.start_ns &&
                span.pending_ns <= window.end_ns)
                visit(&span, data);
        }
    }
    return count == 0;
}

const struct site *job_get_display_site(const struct trace *trace, const struct trace_loop *loop,
                                        const struct job *job)
{
    const struct site *work = trace_loop_get_site(loop, job->work_site);
    bool is_user_code = trace_get_frame(trace, work->callback)->category == FRAME_USER;
    return is_user_code ? work : trace_loop_get_site(loop, job->site);
}
