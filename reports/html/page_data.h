/*
 * The page's embedded JSON, which reports/page/types.d.ts describes. Every list has a size limit,
 * which bounds the page's size, and a truncated list has a note. Timestamps are relative to the
 * start of the trace, so that a double represents them exactly.
 */
#pragma once

#include "analyzer/selection/selection.h"
#include "reports/format/json_values.h"

enum {
    MAX_PAGE_FINDINGS = 50,
};

json_t *page_serialize(const struct timeline_selection *selection, GError **error);

/* The members of that object, each in its own file. */
json_t *page_serialize_findings(const struct timeline_selection *selection);
json_t *page_serialize_timeline(const struct timeline_selection *selection);
json_t *page_serialize_tables(const struct analysis *analysis);
json_t *page_serialize_flame_graph(const struct timeline_selection *selection, GError **error);

/* The members of the timeline that have their own files. */
json_t *page_serialize_load(const struct load *load);
json_t *page_serialize_notes(const struct timeline_selection *selection, bool has_unnamed_sites);

/* Steals `items`, the first of `total_count`. `option` is the flag of `report` that lists all. */
json_t *page_serialize_truncated_list(json_t *items, guint total_count, const char *plural_noun,
                                      const char *option);
json_t *page_serialize_location(const struct frame *frame);
json_t *page_serialize_range(const struct analysis *analysis, struct time_range range);

static inline int64_t page_get_offset_ns(const struct analysis *analysis, uint64_t time_ns)
{
    return (int64_t)(time_ns - analysis->start_ns);
}
