#include "summary_format.h"

#include "format.h"

char *format_headline(const struct analysis *analysis)
{
    const char *command = analysis->trace->command;
    guint loop_count = analysis->loops->len;
    struct short_string duration = format_duration(analysis->end_ns - analysis->start_ns);
    if (loop_count == 0)
        return g_strdup_printf("%s: the trace holds no loop.", command);
    if (analysis->stalls.count == 0)
        return g_strdup_printf(
            "%s: no stall of %s or more in %s%s.", command,
            format_duration(analysis->threshold_ns).text, duration.text,
            analysis->findings->len ? ", but callbacks were held up in other ways" : "");
    g_autofree char *repetitions = format_repetitions(analysis->stalls.count);
    struct short_string stalled = format_duration(analysis->stalls.total_ns);
    if (loop_count == 1)
        return g_strdup_printf("%s: the loop stalled %s, %s of %s.", command, repetitions,
                               stalled.text, duration.text);
    return g_strdup_printf("%s: its %s loops stalled %s, %s in all, in %s.", command,
                           format_count(loop_count).text, repetitions, stalled.text, duration.text);
}

/* One notice names the first script whose map could not be used, and counts the others. */
char *format_source_map_notice(const struct trace *trace)
{
    g_autoptr(GPtrArray) frames = trace_list_map_errors(trace);
    if (frames->len == 0)
        return nullptr;
    const struct frame *first = frames->pdata[0];
    guint other_count = frames->len - 1;
    g_autofree char *others =
        other_count ? g_strdup_printf(" The same holds for %s other script%s.",
                                      format_count(other_count).text, other_count == 1 ? "" : "s")
                    : nullptr;
    return g_strdup_printf("Positions in %s are those of the generated code: %s.%s",
                           first->short_path ?: first->file, first->map_error, others ?: "");
}

GStrv format_caveats(const struct trace *trace, uint64_t lost_count)
{
    g_autoptr(GStrvBuilder) caveats = g_strv_builder_new();
    if (trace->is_truncated)
        g_strv_builder_add(caveats, "The trace is truncated: this is all that comes before the "
                                    "place where the file is cut off or damaged.");
    if (lost_count) {
        g_autofree char *caveat = g_strdup_printf("%s events were lost because the recorder fell "
                                                  "behind. The figures leave out that time.",
                                                  format_count(lost_count).text);
        g_strv_builder_add(caveats, caveat);
    }
    if (trace->is_in_process)
        g_strv_builder_add(caveats, IN_PROCESS_CAVEAT);
    struct runtime_version runtime = trace->unsupported_runtime;
    if (runtime.name) {
        g_autofree char *caveat = g_strdup_printf(
            "This build of %s%s%s is not one that loopscope was tested with. A frame that could "
            "not be validated has no name or no line.",
            runtime.name, *runtime.version ? " " : "", runtime.version);
        g_strv_builder_add(caveats, caveat);
    }
    g_autofree char *notice = format_source_map_notice(trace);
    if (notice)
        g_strv_builder_add(caveats, notice);
    return g_strv_builder_end(caveats);
}
