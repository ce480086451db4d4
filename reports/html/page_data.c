#include "page_data.h"

#include "reports/format/format.h"
#include "reports/format/frame_format.h"
#include "reports/format/summary_format.h"
#include "verdict_format.h"

json_t *page_serialize_truncated_list(json_t *items, guint total_count, const char *plural_noun,
                                      const char *option)
{
    size_t omitted_count = total_count - json_array_size(items);
    g_autofree char *note = g_strdup_printf("And %s more %s; report %s has all of them.",
                                            format_count(omitted_count).text, plural_noun, option);
    return json_pack("{s:o, s:s?}", "items", items, "note", omitted_count ? note : nullptr);
}

json_t *page_serialize_location(const struct frame *frame)
{
    return json_pack("{s:s, s:o, s:o}", "name", frame_get_label(frame), "location",
                     json_steal_text(format_short_location(frame)), "path",
                     json_steal_text(format_location(frame)));
}

json_t *page_serialize_range(const struct analysis *analysis, struct time_range range)
{
    return json_pack("{s:I, s:I}", "start",
                     (json_int_t)page_get_offset_ns(analysis, range.start_ns), "end",
                     (json_int_t)page_get_offset_ns(analysis, range.end_ns));
}

static json_t *serialize_caveats(const struct analysis *analysis)
{
    g_auto(GStrv) texts = format_caveats(analysis->trace, analysis->lost_event_count);
    json_t *caveats = json_array();
    for (char **caveat = texts; *caveat; caveat++)
        json_array_append_new(caveats, json_string(*caveat));
    return caveats;
}

static json_t *serialize_summary(const struct analysis *analysis)
{
    struct verdict verdict = format_page_verdict(analysis);
    return json_pack(
        "{s:s, s:[o, o], s:o, s:o, s:o, s:o, s:o, s:o}", "command", analysis->trace->command,
        "verdict", json_steal_text(verdict.subject), json_steal_text(verdict.predicate), "headline",
        json_steal_text(format_headline(analysis)), "caveats", serialize_caveats(analysis), "calls",
        json_from_uint64(analysis->call_count), "events", json_from_uint64(analysis->event_count),
        "lost", json_from_uint64(analysis->lost_event_count), "threshold_ns",
        json_from_uint64(analysis->threshold_ns));
}

json_t *page_serialize(const struct timeline_selection *selection, GError **error)
{
    json_t *flame_graph = page_serialize_flame_graph(selection, error);
    if (!flame_graph)
        return nullptr;
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "summary", serialize_summary(selection->analysis),
                     "findings", page_serialize_findings(selection), "timeline",
                     page_serialize_timeline(selection), "tables",
                     page_serialize_tables(selection->analysis), "flame_graph", flame_graph);
}
