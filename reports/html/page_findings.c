#include "page_data.h"

#include "analyzer/model/finding_stack.h"
#include "analyzer/model/stacks.h"
#include "reports/format/finding_facts.h"
#include "reports/format/finding_format.h"

enum {
    MAX_DELAYED_CALLBACKS = 5,
    MAX_FRAMES = 100,
};

static json_t *serialize_delayed_callbacks(const struct finding *finding)
{
    json_t *delayed = json_array();
    for (guint i = 0; i < MIN(finding->delayed_callbacks->len, MAX_DELAYED_CALLBACKS); i++)
        json_array_append_new(delayed, json_steal_text(format_delayed_callback(
                                           finding->delayed_callbacks->pdata[i])));
    return page_serialize_truncated_list(delayed, finding->delayed_callbacks->len, "callbacks",
                                         "--json");
}

static json_t *serialize_frame(const struct trace *trace, const struct finding *finding,
                               const struct frame *frame, const char *role)
{
    json_t *object = page_serialize_location(frame);
    json_object_update_new(object, json_pack("{s:s, s:s?}", "role", role, "text",
                                             get_finding_frame_text(trace, finding, frame)));
    return object;
}

/* The cause frame need not be on the stack: for a flood it is the line that enqueues the ticks. */
static json_t *serialize_stack(const struct trace *trace, const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_stack(trace, finding);
    const struct frame *cause_frame = finding->worst.cause_frame;
    guint loop_index = stack_find_loop_index(frames);
    json_t *stack = json_array();
    for (guint i = 0; i < MIN(frames->len, MAX_FRAMES); i++) {
        const struct frame *frame = frames->pdata[i];
        const char *role =
            i < loop_index && stack_frame_is_user_code(frames, i) ? "user" : "runtime";
        if (cause_frame && frames_share_function(frame, cause_frame)) {
            frame = g_steal_pointer(&cause_frame);
            role = "cause";
        }
        json_array_append_new(stack, serialize_frame(trace, finding, frame, role));
    }
    if (cause_frame)
        json_array_insert_new(stack, 0, serialize_frame(trace, finding, cause_frame, "cause"));
    return page_serialize_truncated_list(stack, frames->len + (cause_frame != nullptr), "frames",
                                         "--json");
}

static json_t *serialize_facts(const struct analysis *analysis, const struct finding *finding)
{
    g_auto(GStrv) texts = format_finding_facts(analysis, finding);
    json_t *facts = json_array();
    for (char **fact = texts; *fact; fact += 2)
        json_array_append_new(facts, json_pack("[s, s]", fact[0], fact[1]));
    return facts;
}

static json_t *serialize_worst_stall(const struct timeline_selection *selection,
                                     const struct timeline_marker *stall)
{
    for (guint index = 0; stall->finding && index < selection->loops->len; index++)
        if (timeline_selection_get_loop(selection, index)->index == stall->loop)
            return json_pack("{s:i, s:o}", "loop", index, "range",
                             page_serialize_range(selection->analysis, stall->range));
    return json_null();
}

static json_t *serialize_finding(const struct timeline_selection *selection,
                                 const struct finding *finding)
{
    const struct analysis *analysis = selection->analysis;
    return json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:s, s:o}", "kind",
        get_finding_kind_name(finding->worst.kind), "cause", get_finding_cause_name(finding),
        "duration", json_steal_text(format_finding_duration(finding)), "description",
        json_steal_text(format_finding_summary(finding)), "stack",
        serialize_stack(analysis->trace, finding), "facts", serialize_facts(analysis, finding),
        "delayed", serialize_delayed_callbacks(finding), "advice", get_finding_advice(finding),
        "worst", serialize_worst_stall(selection, &selection->worst_stalls[finding->index]));
}

json_t *page_serialize_findings(const struct timeline_selection *selection)
{
    const GPtrArray *all_findings = selection->analysis->findings;
    json_t *findings = json_array();
    for (guint i = 0; i < MIN(all_findings->len, MAX_PAGE_FINDINGS); i++)
        json_array_append_new(findings, serialize_finding(selection, all_findings->pdata[i]));
    return page_serialize_truncated_list(findings, all_findings->len, "findings", "--json");
}
