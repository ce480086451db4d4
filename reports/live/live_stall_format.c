#include "live_stall_format.h"

#include "analyzer/model/finding_stack.h"
#include "common/base/clock.h"
#include "reports/format/finding_format.h"
#include "reports/format/text_output.h"
#include "reports/json/json_report.h"
#include "reports/text/text_report.h"

/* Converts `time_ns`, a monotonic timestamp of the current boot, to UTC. */
static GDateTime *convert_to_utc(uint64_t time_ns)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_add(now, (int64_t)(time_ns - clock_now_ns()) / (int64_t)US);
}

char *format_wall_clock(uint64_t time_ns)
{
    g_autoptr(GDateTime) time = convert_to_utc(time_ns);
    g_autoptr(GDateTime) local = g_date_time_to_local(time);
    return g_date_time_format(local, "%H:%M:%S");
}

char *format_live_stall(const struct live_stall *stall)
{
    const struct diagnosis *diagnosis = &stall->finding->worst;
    g_autofree char *location =
        diagnosis->cause_frame ? format_frame(diagnosis->cause_frame) : nullptr;
    return g_strconcat(get_finding_kind_name(diagnosis->kind), location ? " in " : nullptr,
                       location, nullptr);
}

static void print_full_stack(FILE *out, const struct trace *trace, const struct finding *finding)
{
    g_autoptr(GPtrArray) frames = finding_get_stack(trace, finding);
    if (frames->len)
        fputs("\nStack, innermost first:\n", out);
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = frames->pdata[i];
        g_autofree char *location = format_short_location(frame);
        print_line(out, " %c %s  %s", frame == finding->worst.cause_frame ? '*' : ' ',
                   frame_get_label(frame), location);
    }
}

char *format_live_stall_details(const struct trace *trace, const struct live_stall *stall,
                                struct time_range session_range)
{
    const struct finding *finding = stall->finding;
    struct analysis analysis = {trace, .start_ns = session_range.start_ns, session_range.end_ns};
    g_autofree char *start_time = format_wall_clock(stall->range.start_ns);
    g_autofree char *summary = format_finding_summary(finding);
    char *text;
    FILE *out = open_memstream(&text, &(size_t){});
    print_line(out, "%s%s from %s, in %s (pid %u, tid %u)", format_duration(finding->total_ns).text,
               finding->is_ongoing ? " so far" : "", start_time, finding->loop->process_name,
               finding->loop->pid, finding->loop->tid);
    print_line(out, "%s: %s", get_finding_kind_name(finding->worst.kind), summary);
    text_print_finding_details(out, &analysis, finding);
    print_full_stack(out, trace, finding);
    fclose(out);
    return text;
}

char *format_live_stall_json(const struct trace *trace, const struct live_stall *stall,
                             const char *trace_path)
{
    const struct trace_loop *loop = stall->finding->loop;
    g_autoptr(GDateTime) time = convert_to_utc(stall->range.start_ns);
    json_auto_t *object =
        json_pack("{s:i, s:o, s:o, s:i, s:i, s:s, s:o?}", "schema", JSON_SCHEMA_VERSION, "began_at",
                  json_steal_text(g_date_time_format(time, "%FT%T.%fZ")), "started_ns",
                  json_from_uint64(stall->range.start_ns), "pid", loop->pid, "tid", loop->tid,
                  "process", loop->process_name, "trace", json_steal_text(g_strdup(trace_path)));
    json_object_update_new(object, json_serialize_finding(trace, stall->finding));
    /* Jansson escapes all control characters except DEL. */
    g_autofree char *dump = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    GString *line = g_string_new(dump);
    g_string_replace(line, "\x7f", "\\u007F", 0);
    return g_string_free(line, false);
}
