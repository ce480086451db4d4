#include "json_report.h"

#include "analyzer/model/finding_stack.h"
#include "reports/format/finding_format.h"

static json_t *serialize_histogram(const struct histogram *histogram)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "p50",
                     json_from_uint64(histogram_get_percentile(histogram, 50)), "p90",
                     json_from_uint64(histogram_get_percentile(histogram, 90)), "p99",
                     json_from_uint64(histogram_get_percentile(histogram, 99)), "max",
                     json_from_uint64(histogram->max_ns));
}

static json_t *add_call_times(json_t *object, const struct call_times *times)
{
    json_object_set_new(object, "count", json_from_uint64(times->run.count));
    json_object_set_new(object, "total_run_ns", json_from_uint64(times->run.total_ns));
    json_object_set_new(object, "run_ns", serialize_histogram(&times->run));
    json_object_set_new(object, "wait_ns", serialize_histogram(&times->wait));
    json_object_set_new(object, "bounded_waits", json_from_uint64(times->bounded_wait_count));
    json_object_set_new(object, "unknown_waits",
                        json_from_uint64(times->run.count - times->wait.count));
    return object;
}

static json_t *serialize_frame(const struct frame *frame)
{
    return json_pack("{s:s, s:s?, s:o, s:o, s:s*}", "function", frame->function, "file",
                     frame->file, "line", frame->line ? json_from_uint64(frame->line) : json_null(),
                     "column", frame->column ? json_from_uint64(frame->column) : json_null(),
                     "text", frame->text);
}

static json_t *serialize_origins(const GArray *list)
{
    json_t *origins = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct call_origin *origin = &g_array_index(list, struct call_origin, i);
        json_t *entry = serialize_frame(origin->frame);
        json_object_set_new(entry, "location", json_steal_text(format_location(origin->frame)));
        json_object_set_new(entry, "count", json_from_uint64(origin->count));
        json_array_append_new(origins, entry);
    }
    return origins;
}

json_t *json_serialize_callback(const struct callback *callback)
{
    json_t *object = json_pack("{s:s, s:o, s:s}", "name", callback->frame->function, "location",
                               json_steal_text(format_location(callback->frame)), "queue",
                               get_queue_name(callback->queue));
    json_object_set_new(add_call_times(object, &callback->times), "scheduled_from",
                        serialize_origins(callback->origins));
    if (callback->parents->len && callback->queue != QUEUE_MAIN)
        json_object_set_new(object, "scheduled_by", serialize_origins(callback->parents));
    if (callback->queue == QUEUE_IO)
        json_object_set_new(object, "source", json_string(get_source_name(callback->source)));
    if (callback->source == SOURCE_JOB) {
        json_object_set_new(object, "pool_queued_ns", serialize_histogram(&callback->pool_queued));
        json_object_set_new(object, "pool_work_ns", serialize_histogram(&callback->pool_working));
    }
    return object;
}

static json_t *serialize_loop(const struct loop_summary *summary)
{
    const struct activity *activity = &summary->activity;
    json_t *phases = json_object();
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const struct histogram *passes = &activity->phases[phase];
        json_object_set_new(phases, get_phase_name(phase),
                            json_pack("{s:o, s:o, s:o}", "count", json_from_uint64(passes->count),
                                      "total_run_ns", json_from_uint64(passes->total_ns), "run_ns",
                                      serialize_histogram(passes)));
    }
    return json_pack("{s:i, s:i, s:s, s:s, s:o, s:o, s:f, s:o, s:o}", "pid", summary->loop->pid,
                     "tid", summary->loop->tid, "kind", summary->loop->kind, "process",
                     summary->loop->process_name, "busy_ns", json_from_uint64(activity->busy_ns),
                     "polling_ns", json_from_uint64(activity->polling_ns), "utilisation",
                     activity_get_utilisation(activity), "stalls",
                     json_from_uint64(summary->stalls.count), "phases", phases);
}

static json_t *serialize_delayed_callback(const struct delayed_callback *delayed)
{
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:b}", "name", delayed->callback->frame->function,
                     "queue", get_queue_name(delayed->callback->queue), "count",
                     json_from_uint64(delayed->delay.count), "worst_wait_ns",
                     json_from_uint64(delayed->delay.worst_ns), "total_wait_ns",
                     json_from_uint64(delayed->delay.total_ns), "bound", delayed->delay.is_bound);
}

static json_t *serialize_stack(const struct trace *trace, const struct finding *finding)
{
    static const char *const category_names[] = {FRAME_CATEGORY_NAMES};
    g_autoptr(GPtrArray) frames = finding_get_stack(trace, finding);
    json_t *stack = json_array();
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        json_t *object = serialize_frame(frame);
        json_object_update_new(object, json_pack("{s:s?, s:s, s:b}", "module", frame->module,
                                                 "owner", category_names[frame->category],
                                                 "inlined", frame->inlined_into != nullptr));
        json_array_append_new(stack, object);
    }
    return stack;
}

static json_t *serialize_function_times(const struct diagnosis *stall)
{
    json_t *entries = json_array();
    for (int i = 0; i < MAX_FUNCTION_TIMES && stall->function_times[i].frame; i++) {
        json_t *entry = serialize_frame(stall->function_times[i].frame);
        json_object_set_new(entry, "ns", json_from_uint64(stall->function_times[i].duration_ns));
        json_array_append_new(entries, entry);
    }
    return entries;
}

static json_t *serialize_time_breakdown(const struct time_breakdown *breakdown)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "cpu_ns", json_from_uint64(breakdown->cpu_ns),
                     "asleep_ns", json_from_uint64(breakdown->asleep_ns), "runnable_ns",
                     json_from_uint64(breakdown->runnable_ns), "throttled_ns",
                     json_from_uint64(breakdown->throttled_ns));
}

static json_t *serialize_off_cpu_reason(const struct off_cpu_reason *reason)
{
    reason = reason ? reason : &(const struct off_cpu_reason){};
    json_t *waker = reason->waker
                        ? json_pack("{s:s, s:i}", "name", reason->waker, "tid", reason->waker_tid)
                        : nullptr;
    return json_pack("{s:s?, s:s?, s:o?}", "syscall", reason->syscall, "waited_on",
                     reason->wait_target, "woken_by", waker);
}

static json_t *serialize_timeout_race(const struct diagnosis *stall)
{
    if (stall->kind != FINDING_TIMEOUT_OVERTOOK_REPLY)
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:s?}", "ready_ns",
                     json_from_uint64(stall->timeout_race.ready_ns), "deadline_ns",
                     json_from_uint64(stall->timeout_race.deadline_ns), "closed_ns",
                     json_from_uint64(stall->timeout_race.closed_ns), "held_up_by",
                     stall->blocking_callback ? stall->blocking_callback->function : nullptr);
}

json_t *json_serialize_finding(const struct trace *trace, const struct finding *finding)
{
    const struct diagnosis *worst = &finding->worst;
    json_t *delayed = json_array();
    for (guint i = 0; i < finding->delayed_callbacks->len; i++)
        json_array_append_new(delayed,
                              serialize_delayed_callback(finding->delayed_callbacks->pdata[i]));
    json_t *object = json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:b, s:o, s:s?, s:o?, s:s}", "kind",
        get_finding_kind_name(worst->kind), "count", json_from_uint64(finding->count), "worst_ns",
        json_from_uint64(worst->length_ns), "total_ns", json_from_uint64(finding->total_ns),
        "wait_caused_ns", json_from_uint64(finding->wait_caused_ns), "ongoing", finding->is_ongoing,
        "summary", json_steal_text(format_finding_summary(finding)), "callback",
        worst->callback_frame ? worst->callback_frame->function : nullptr, "culprit",
        worst->cause_frame ? serialize_frame(worst->cause_frame) : nullptr, "advice",
        get_finding_advice(finding));
    json_object_update_new(object, serialize_off_cpu_reason(worst->reason));
    json_object_update_new(
        object, json_pack("{s:s?, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "phase",
                          worst->phase == PHASE_COUNT ? nullptr : get_phase_name(worst->phase),
                          "calls", json_from_uint64(worst->call_count), "longest_call_ns",
                          json_from_uint64(worst->longest_call_ns), "time",
                          serialize_time_breakdown(&finding->breakdown), "shares",
                          serialize_function_times(worst), "reply", serialize_timeout_race(worst),
                          "stack", serialize_stack(trace, finding), "delayed", delayed));
    return object;
}

static json_t *serialize_map_errors(const struct trace *trace)
{
    g_autoptr(GPtrArray) frames = trace_list_map_errors(trace);
    json_t *errors = json_array();
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        json_array_append_new(
            errors, json_pack("{s:s, s:s}", "file", frame->file, "reason", frame->map_error));
    }
    return errors;
}

static json_t *serialize_capture(const struct analysis *analysis)
{
    return json_pack("{s:s, s:o, s:s, s:o, s:o, s:b, s:o, s:o, s:o, s:o}", "source",
                     analysis->trace->is_in_process ? "in-process" : "ebpf", "lost_from_kernel",
                     json_from_uint64(analysis->trace->lost_kernel_events), "command",
                     analysis->trace->command, "events", json_from_uint64(analysis->event_count),
                     "lost", json_from_uint64(analysis->lost_event_count), "truncated",
                     analysis->trace->is_truncated, "calls", json_from_uint64(analysis->call_count),
                     "started_ns", json_from_uint64(analysis->start_ns), "ended_ns",
                     json_from_uint64(analysis->end_ns), "source_map_errors",
                     serialize_map_errors(analysis->trace));
}

static json_t *serialize_queues(const struct analysis *analysis)
{
    json_t *queues = json_object();
    for (int i = 0; i < QUEUE_COUNT; i++)
        json_object_set_new(queues, get_queue_name(i),
                            add_call_times(json_object(), &analysis->queues[i]));
    return queues;
}

void json_print_report(FILE *out, const struct analysis *analysis)
{
    struct json_stream stream = json_stream_begin(out);
    json_stream_add(&stream, "schema", json_integer(JSON_SCHEMA_VERSION));
    json_stream_add(&stream, "capture", serialize_capture(analysis));
    json_stream_add(&stream, "threshold_ns", json_from_uint64(analysis->threshold_ns));
    json_stream_begin_list(&stream, "loops");
    for (guint i = 0; i < analysis->loops->len; i++)
        json_stream_append(&stream, serialize_loop(analysis_get_loop(analysis, i)));
    json_stream_add(&stream, "queues", serialize_queues(analysis));
    json_stream_begin_list(&stream, "callbacks");
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        if (callback->times.run.count > 0)
            json_stream_append(&stream, json_serialize_callback(callback));
    }
    json_stream_begin_list(&stream, "findings");
    for (guint i = 0; i < analysis->findings->len; i++)
        json_stream_append(&stream,
                           json_serialize_finding(analysis->trace, analysis->findings->pdata[i]));
    json_stream_end(&stream);
}
