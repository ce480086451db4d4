/* The notes under the timeline, which state what the page omits. */
#include "page_data.h"

#include "reports/format/format.h"

static void add_summary_note(json_t *notes, const struct timeline_selection *selection)
{
    uint64_t selected_count = 0;
    uint64_t total_count = 0;
    for (guint i = 0; i < selection->loops->len; i++) {
        selected_count += timeline_selection_get_loop(selection, i)->calls->len;
        total_count += timeline_selection_get_loop(selection, i)->call_count;
    }
    if (!timeline_selection_is_complete(selection))
        json_array_append_new(notes,
                              json_sprintf("%s of %s calls are drawn; the rest are summarised.",
                                           format_count(MIN(selected_count, total_count)).text,
                                           format_count(total_count).text));
}

static void add_marker_limit_note(json_t *notes, const struct marker_list *list,
                                  const char *plural_noun)
{
    if (list->min_length_ns)
        json_array_append_new(notes, json_sprintf("%s shorter than %s are not drawn.", plural_noun,
                                                  format_duration(list->min_length_ns).text));
}

json_t *page_serialize_notes(const struct timeline_selection *selection, bool has_unnamed_sites)
{
    const struct analysis *analysis = selection->analysis;
    struct time_range shown = time_range_intersect(
        selection->window, (struct time_range){analysis->start_ns, analysis->end_ns});
    json_t *notes = json_array();
    if (time_range_get_length(shown) < analysis->end_ns - analysis->start_ns)
        json_array_append_new(
            notes, json_sprintf("The timeline and flame graph cover %s to %s; findings "
                                "and tables cover the whole trace.",
                                format_timestamp(analysis->start_ns, shown.start_ns).text,
                                format_timestamp(analysis->start_ns, shown.end_ns).text));
    add_summary_note(notes, selection);
    add_marker_limit_note(notes, &selection->stalls, "Stalls");
    add_marker_limit_note(notes, &selection->gaps, "Gaps of lost events");
    if (has_unnamed_sites)
        json_array_append_new(notes, json_string("There are too many callbacks to name them all."));
    return notes;
}
