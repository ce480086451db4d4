#include "verdict_format.h"

#include "reports/format/finding_format.h"

/* `subject` is set for the kinds that have no cause frame. */
static const struct {
    const char *predicate;
    const char *subject;
} kinds[FINDING_KIND_COUNT] = {
    [FINDING_QUEUE_FLOOD] = {"flooded the loop with ticks or microtasks"},
    [FINDING_PHASE_OVERLOAD] = {"kept the loop busy with short calls"},
    [FINDING_POOL_SATURATION] = {"filled the thread pool"},
    [FINDING_CPU_STARVED] = {"held up the loop", "A lack of CPU"},
    [FINDING_TIMEOUT_OVERTOOK_REPLY] = {"let a timeout overtake a reply, by holding the loop"},
    [FINDING_GC] = {"paused the loop", "Garbage collection"},
};

/* Returns the noun for `count` calls of the delayed callbacks, or a generic one if they differ. */
static const char *get_delayed_noun(const GPtrArray *delayed_callbacks, uint64_t count)
{
    const struct callback *first =
        ((struct delayed_callback *)delayed_callbacks->pdata[0])->callback;
    for (guint i = 1; i < delayed_callbacks->len; i++) {
        const struct delayed_callback *delayed = delayed_callbacks->pdata[i];
        if (delayed->callback->queue != first->queue || delayed->callback->source != first->source)
            return "callbacks";
    }
    return count == 1 ? get_callback_noun(first->queue, first->source)
                      : get_callback_plural_noun(first->queue, first->source);
}

static void append_delayed_callbacks(GString *text, const struct finding *finding)
{
    const GPtrArray *delayed_callbacks = finding->delayed_callbacks;
    uint64_t count = 0;
    for (guint i = 0; i < delayed_callbacks->len; i++)
        count += ((const struct delayed_callback *)delayed_callbacks->pdata[i])->delay.count;
    if (count)
        g_string_append_printf(text, "%s and delayed %s %s", finding->count > 1 ? "," : "",
                               format_count(count).text,
                               get_delayed_noun(delayed_callbacks, count));
}

static struct verdict format_finding_verdict(const struct finding *finding)
{
    const struct diagnosis *worst = &finding->worst;
    const char *verb_phrase = kinds[worst->kind].predicate;
    const char *subject =
        worst->cause_frame ? frame_get_label(worst->cause_frame) : kinds[worst->kind].subject;
    g_autofree char *location = worst->cause_frame ? format_frame(worst->cause_frame) : nullptr;
    g_autofree char *repetitions = format_repetitions(finding->count);
    GString *predicate = g_string_new(location ? location + strlen(subject) : "");
    g_string_append_printf(predicate, " %s", verb_phrase ? verb_phrase : "blocked the loop");
    if (finding->count > 1)
        g_string_append_printf(predicate, " %s,", repetitions);
    g_string_append_printf(predicate, " for %s%s", finding->count > 1 ? "up to " : "",
                           format_duration(worst->length_ns).text);
    append_delayed_callbacks(predicate, finding);
    g_string_append_c(predicate, '.');
    return (struct verdict){g_strdup(subject ? subject : "Code that could not be named"),
                            g_string_free(predicate, false)};
}

struct verdict format_page_verdict(const struct analysis *analysis)
{
    if (analysis->findings->len)
        return format_finding_verdict(analysis->findings->pdata[0]);
    if (analysis->loops->len == 0)
        return (struct verdict){g_strdup("No loop"), g_strdup(" was recorded.")};
    bool is_complete = !analysis->lost_event_count && !analysis->trace->is_truncated;
    return (struct verdict){
        g_strdup(is_complete ? "Healthy" : "No stall seen"),
        g_strdup_printf(": %s stalled for %s or more%s.",
                        analysis->loops->len == 1 ? "the loop never" : "no loop",
                        format_duration(analysis->threshold_ns).text,
                        is_complete ? "" : " in the part that was recorded")};
}
