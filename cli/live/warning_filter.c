#include "warning_filter.h"

#include "reports/format/summary_format.h"

constexpr uint64_t loss_warning_interval_ns = 60 * SECOND;

static void emit_warning(struct warning_filter *filter, const char *text)
{
    if (g_strcmp0(text, filter->last_warning) == 0)
        return;
    filter->on_warning(text, filter->data);
    g_free(filter->last_warning);
    filter->last_warning = g_strdup(text);
}

/* Emits the same caveats as the report of a trace with these properties. */
static void emit_caveats(struct warning_filter *filter, struct runtime_version runtime,
                         uint64_t lost)
{
    g_auto(GStrv) caveats = format_caveats(&(struct trace){.unsupported_runtime = runtime}, lost);
    for (char **caveat = caveats; *caveat; caveat++)
        filter->on_warning(*caveat, filter->data);
}

void warning_filter_process_snapshot(struct warning_filter *filter, struct live_recorder *recorder,
                                     const struct snapshot *snapshot)
{
    if (!filter->has_seen_snapshot && live_recorder_is_tcp_only(recorder))
        emit_warning(filter, ONLY_TCP_CAVEAT);
    if (!filter->has_seen_snapshot && snapshot->loops->len == 0)
        emit_warning(filter, NO_LOOP_YET_NOTICE);
    filter->has_seen_snapshot = true;
    for (GError *warning; (warning = live_recorder_pop_warning(recorder)); g_error_free(warning))
        emit_warning(filter, warning->message);
    if (!filter->has_reported_unsupported_runtime)
        emit_caveats(filter, snapshot->trace->unsupported_runtime, 0);
    filter->has_reported_unsupported_runtime |=
        snapshot->trace->unsupported_runtime.name != nullptr;
    g_autofree char *map_notice =
        filter->has_reported_source_map ? nullptr : format_source_map_notice(snapshot->trace);
    if (map_notice)
        emit_warning(filter, map_notice);
    filter->has_reported_source_map |= map_notice != nullptr;
    filter->unreported_lost_count += snapshot->lost_event_count;
    if (filter->unreported_lost_count &&
        (snapshot->is_last || snapshot->time_ns >= filter->next_loss_warning_ns)) {
        emit_caveats(filter, (struct runtime_version){}, filter->unreported_lost_count);
        filter->unreported_lost_count = 0;
        filter->next_loss_warning_ns = snapshot->time_ns + loss_warning_interval_ns;
    }
}

void warning_filter_clear(struct warning_filter *filter)
{
    g_free(filter->last_warning);
}
