/* The columns of each packed table are named where reports/page/track.js unpacks it. */
#include "page_data.h"

#include "analyzer/model/loop_profile.h"
#include "analyzer/selection/queue_depths.h"
#include "analyzer/selection/replay.h"
#include "analyzer/timeline/call_order.h"
#include "packed_table.h"
#include "reports/format/finding_format.h"
#include "reports/format/rule_format.h"

enum {
    MAX_SITES = 8000,
    UNKNOWN_SITE = -1,
};

/* reports/page/track.js has the same bits. */
enum call_flag {
    CALL_IS_UNFINISHED = 1,
    CALL_IS_REPEAT = 2,
    CALL_HAS_SCHEDULE_TIME = 4,
    CALL_HAS_WAIT = 8,
    CALL_IS_WAIT_BOUND = 16,
};

struct timeline_serializer {
    const struct timeline_selection *selection;
    const struct analysis *analysis;
    const struct loop_selection *loop;
    json_t *sites;
    GHashTable *site_indexes; /* site -> index in `sites`, plus 1 */
    bool has_unnamed_sites;
};

static int64_t intern_site(struct timeline_serializer *serializer, const struct site *site)
{
    const struct trace *trace = serializer->analysis->trace;
    size_t stored_index = GPOINTER_TO_SIZE(g_hash_table_lookup(serializer->site_indexes, site));
    if (stored_index)
        return (int64_t)stored_index - 1;
    size_t index = json_array_size(serializer->sites);
    serializer->has_unnamed_sites |= index == MAX_SITES;
    if (index == MAX_SITES)
        return UNKNOWN_SITE;
    const struct frame *frame = trace_get_frame(trace, site->callback);
    const struct frame *from = trace_get_frame(trace, site->scheduler);
    json_array_append_new(
        serializer->sites,
        json_pack("{s:s, s:o, s:s, s:o}", "name", frame_get_label(frame), "location",
                  json_steal_text(format_short_location(frame)), "noun",
                  get_callback_noun(site->queue, site->source), "from",
                  from->file ? json_steal_text(format_short_location(from)) : json_null()));
    g_hash_table_insert(serializer->site_indexes, (void *)site, GSIZE_TO_POINTER(index + 1));
    return (int64_t)index;
}

static int get_call_flags(const struct call *call)
{
    return (call->is_unfinished ? CALL_IS_UNFINISHED : 0) |
           (call->previous_ns ? CALL_IS_REPEAT : 0) |
           (call->scheduled_ns ? CALL_HAS_SCHEDULE_TIME : 0) |
           (call->wait_kind != WAIT_UNKNOWN ? CALL_HAS_WAIT : 0) |
           (call->wait_kind == WAIT_UPPER_BOUND ? CALL_IS_WAIT_BOUND : 0);
}

static void pack_call(struct timeline_serializer *serializer, struct packed_table *table,
                      const struct call *call, enum dispatch_reason reason)
{
    const struct analysis *analysis = serializer->analysis;
    const struct site *site = trace_loop_get_site(serializer->loop->summary->loop, call->site);
    uint32_t loop = serializer->loop->index;
    int64_t site_index = intern_site(serializer, site);
    PACKED_TABLE_ADD_ROW(
        table, compute_call_id(analysis->trace, loop, call->number),
        compute_call_id(analysis->trace, loop, call->parent),
        page_get_offset_ns(analysis, call->scheduled_ns ? call->scheduled_ns : call->enqueued_ns),
        page_get_offset_ns(analysis, call_get_pending_ns(call, site)),
        page_get_offset_ns(analysis, call->enqueued_ns),
        page_get_offset_ns(analysis, call->started_ns),
        page_get_offset_ns(analysis, call->ended_ns), site_index, site->queue, call->phase, reason,
        get_call_flags(call));
}

static json_t *serialize_calls(struct timeline_serializer *serializer)
{
    const struct loop_selection *loop = serializer->loop;
    g_autofree uint8_t *reasons =
        replay_compute_dispatch_reasons(loop->summary->loop, loop->calls, loop->iterations);
    struct packed_table table = {};
    for (guint i = 0; i < loop->calls->len; i++)
        pack_call(serializer, &table, &g_array_index(loop->calls, struct call, i), reasons[i]);
    return packed_table_finish(&table);
}

static json_t *serialize_calls_not_run(struct timeline_serializer *serializer)
{
    const GArray *calls = serializer->loop->calls_not_run;
    struct packed_table table = {};
    for (guint i = 0; i < calls->len; i++)
        pack_call(serializer, &table, &g_array_index(calls, struct call, i), DISPATCH_NONE);
    return packed_table_finish(&table);
}

static json_t *serialize_jobs(struct timeline_serializer *serializer)
{
    const struct analysis *analysis = serializer->analysis;
    struct packed_table table = {};
    for (guint i = 0; i < serializer->loop->jobs->len; i++) {
        const struct job *job = &g_array_index(serializer->loop->jobs, struct job, i);
        int64_t site_index =
            intern_site(serializer, job_get_display_site(analysis->trace,
                                                         serializer->loop->summary->loop, job));
        PACKED_TABLE_ADD_ROW(&table, page_get_offset_ns(analysis, job_get_wait_range(job).start_ns),
                             page_get_offset_ns(analysis, job_get_wait_range(job).end_ns),
                             page_get_offset_ns(analysis, job->ended_ns), site_index);
    }
    return packed_table_finish(&table);
}

static json_t *serialize_iterations(const struct timeline_serializer *serializer)
{
    struct packed_table table = {};
    for (guint i = 0; i < serializer->loop->iterations->len; i++) {
        struct time_range iteration =
            g_array_index(serializer->loop->iterations, struct time_range, i);
        PACKED_TABLE_ADD_ROW(&table, page_get_offset_ns(serializer->analysis, iteration.start_ns),
                             time_range_get_length(iteration));
    }
    return packed_table_finish(&table);
}

static json_t *serialize_depths(const struct timeline_serializer *serializer)
{
    g_autoptr(GArray) depths = compute_queue_depths(serializer->loop->calls);
    struct packed_table table = {};
    for (guint i = 0; i < depths->len; i++) {
        struct queue_depth depth = g_array_index(depths, struct queue_depth, i);
        PACKED_TABLE_ADD_ROW(&table, page_get_offset_ns(serializer->analysis, depth.time_ns),
                             depth.count);
    }
    return packed_table_finish(&table);
}

static json_t *serialize_details(const struct timeline_serializer *serializer)
{
    json_t *details = json_array();
    for (guint i = 0; i < serializer->loop->details->len; i++) {
        struct detail_range detail =
            g_array_index(serializer->loop->details, struct detail_range, i);
        json_t *range = page_serialize_range(serializer->analysis, detail.range);
        json_object_set_new(range, "omits_pending_calls", json_boolean(detail.omits_pending_calls));
        json_array_append_new(details, range);
    }
    return details;
}

static json_t *serialize_markers(const struct timeline_serializer *serializer,
                                 const struct marker_list *list)
{
    json_t *ranges = json_array();
    for (guint i = 0; i < list->markers->len; i++) {
        const struct timeline_marker *marker = marker_list_get(list, i);
        if (marker->loop != serializer->loop->index)
            continue;
        json_t *range = page_serialize_range(serializer->analysis, marker->range);
        if (marker->finding)
            json_object_update_new(
                range, json_pack("{s:i, s:s, s:b}", "finding", marker->finding->index, "name",
                                 get_finding_cause_name(marker->finding), "is_pool_stall",
                                 marker->finding->worst.kind == FINDING_POOL_SATURATION));
        json_array_append_new(ranges, range);
    }
    return ranges;
}

static json_t *serialize_loop_stats(const struct loop_summary *summary)
{
    const struct activity *activity = &summary->activity;
    return json_pack("{s:s, s:i, s:i, s:o, s:f, s:o, s:o}", "process", summary->loop->process_name,
                     "pid", summary->loop->pid, "tid", summary->loop->tid, "observed_ns",
                     json_from_uint64(activity->busy_ns + activity->polling_ns), "utilisation",
                     activity_get_utilisation(activity), "stall_count",
                     json_from_uint64(summary->stalls.count), "stalled_ns",
                     json_from_uint64(summary->stalls.total_ns));
}

static json_t *serialize_loop(struct timeline_serializer *serializer)
{
    const struct loop_selection *loop = serializer->loop;
    json_t *calls = serialize_calls(serializer); /* before jobs, which share the site limit */
    json_t *object = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "range",
        page_serialize_range(serializer->analysis, loop->range), "details",
        serialize_details(serializer), "calls", calls, "calls_not_run",
        serialize_calls_not_run(serializer), "jobs", serialize_jobs(serializer), "iterations",
        serialize_iterations(serializer), "depths", serialize_depths(serializer), "stalls",
        serialize_markers(serializer, &serializer->selection->stalls), "gaps",
        serialize_markers(serializer, &serializer->selection->gaps), "load",
        loop->is_complete ? json_null() : page_serialize_load(&loop->load));
    json_object_update_new(object, json_pack("{s:s?}", "omitted_microtasks_note",
                                             find_omitted_microtasks_note(loop->summary->loop)));
    json_object_update_new(object, serialize_loop_stats(loop->summary));
    return object;
}

static json_t *serialize_dispatch_reasons(void)
{
    json_t *reasons = json_array();
    for (int reason = 0; reason < DISPATCH_COUNT; reason++)
        json_array_append_new(reasons,
                              json_pack("{s:s, s:s}", "rule", get_dispatch_description(reason).rule,
                                        "text", get_dispatch_description(reason).text));
    return reasons;
}

static json_t *serialize_queues_by_priority(void)
{
    static const enum queue queues[] = {QUEUES_BY_PRIORITY};
    json_t *names = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        json_array_append_new(names, json_string(get_queue_name(queues[i])));
    return names;
}

json_t *page_serialize_timeline(const struct timeline_selection *selection)
{
    g_autoptr(GHashTable) site_indexes = g_hash_table_new(nullptr, nullptr);
    struct timeline_serializer serializer = {selection, selection->analysis, nullptr, json_array(),
                                             site_indexes};
    json_t *loops = json_array();
    for (guint i = 0; i < selection->loops->len; i++) {
        serializer.loop = timeline_selection_get_loop(selection, i);
        json_array_append_new(loops, serialize_loop(&serializer));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "loops",
                     page_serialize_truncated_list(loops, selection->loop_count, "loops", "--json"),
                     "sites", serializer.sites, "dispatch_reasons", serialize_dispatch_reasons(),
                     "queues_by_priority", serialize_queues_by_priority(), "notes",
                     page_serialize_notes(selection, serializer.has_unnamed_sites));
}
