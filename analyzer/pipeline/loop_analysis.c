#include "loop_analysis.h"

/* In a live trace, the list of sites grows between calls. */
static void add_new_sites(struct loop_analysis *loop)
{
    struct loop_context *context = &loop->context;
    uint32_t count = context->loop->sites->len;
    if (count == loop->site_count)
        return;
    context->callbacks = g_renew(struct callback *, context->callbacks, count);
    loop->site_counts = g_renew(struct site_counts, loop->site_counts, count);
    for (uint32_t i = loop->site_count; i < count; i++) {
        const struct site *site = trace_loop_get_site(context->loop, i);
        context->callbacks[i] = callback_table_get(loop->callbacks, site);
        loop->site_counts[i] = (struct site_counts){
            .counts_parents = frame_is_synthetic(trace_get_frame(context->trace, site->scheduler))};
    }
    loop->site_count = count;
}

void loop_analysis_init(struct loop_analysis *loop, struct loop_context context,
                        struct callback_table *callbacks, struct marker_list *gaps)
{
    *loop = (struct loop_analysis){context, callbacks, gaps};
    activity_init(&loop->activity);
    loop->stall_detector = stall_detector_new(&loop->context);
    loop->saturation_detector = saturation_detector_new(&loop->context);
}

static inline void count_call(struct callback *callback, const struct call *call)
{
    call_times_add(&callback->times, call);
    if (G_LIKELY(callback->source != SOURCE_JOB) || !call->work_began_ns)
        return;
    if (call->scheduled_ns)
        histogram_add(&callback->pool_queued,
                      call->work_began_ns - MIN(call->scheduled_ns, call->work_began_ns));
    histogram_add(&callback->pool_working,
                  call->enqueued_ns - MIN(call->work_began_ns, call->enqueued_ns));
}

static void report_parent(const struct loop_analysis *loop, uint32_t site)
{
    struct site_counts *counts = &loop->site_counts[site];
    if (counts->unreported_count)
        callback_table_count_parent(loop->callbacks, loop->context.callbacks[site],
                                    loop->context.callbacks[counts->parent_site]->frame,
                                    counts->unreported_count);
    counts->unreported_count = 0;
}

static inline void count_site(const struct loop_analysis *loop, const struct call *call)
{
    struct site_counts *counts = &loop->site_counts[call->site];
    counts->call_count++;
    if (!counts->counts_parents || !call->parent)
        return;
    if (counts->parent_site != call->parent_site)
        report_parent(loop, call->site);
    counts->parent_site = call->parent_site;
    counts->unreported_count++;
}

static void count_calls(const struct loop_analysis *loop, const struct timeline_entry *entries,
                        size_t count)
{
    for (const struct timeline_entry *entry = entries; entry < entries + count; entry++) {
        if (G_LIKELY(entry->kind == TIMELINE_CALL)) {
            count_call(loop->context.callbacks[entry->call.site], &entry->call);
            count_site(loop, &entry->call);
        } else if (entry->kind == TIMELINE_JOB) {
            saturation_detector_process_job(loop->saturation_detector, &entry->job);
        } else if (entry->kind == TIMELINE_SAMPLE) {
            saturation_detector_process_sample(loop->saturation_detector, &entry->sample);
        }
    }
}

void loop_analysis_process_entries(struct loop_analysis *loop, const struct timeline_entry *entries,
                                   size_t count)
{
    add_new_sites(loop);
    count_calls(loop, entries, count);
    activity_process_entries(&loop->activity, entries, count, loop->context.index, loop->gaps);
    stall_detector_process_entries(loop->stall_detector, entries, count);
}

struct stall_totals loop_analysis_finish(struct loop_analysis *loop)
{
    struct stall_totals totals = stall_detector_finish(loop->stall_detector);
    saturation_detector_finish(loop->saturation_detector);
    for (uint32_t i = 0; i < loop->site_count; i++) {
        report_parent(loop, i);
        callback_table_count_origin(loop->callbacks, trace_loop_get_site(loop->context.loop, i),
                                    loop->site_counts[i].call_count);
    }
    g_free(loop->context.callbacks);
    g_free(loop->site_counts);
    return totals;
}
