/* In the format strings, $N is a name, $L a source location and $T a duration. */
#include "prediction_format.h"

#include "common/base/clock.h"
#include "reports/format/format.h"
#include "reports/format/frame_format.h"

static const struct {
    const char *name;
    const char *text;
    const char *default_name; /* replaces $N if the reason has no name */
} undecided_formats[UNDECIDED_KIND_COUNT] = {
    [UNDECIDED_BRANCH] = {"branch",
                          "This condition depends on $N, which is not known before the run, and it "
                          "changes the order. One way is shown.",
                          "a value"},
    [UNDECIDED_DELAY] =
        {"delay",
         "This delay depends on $N, which is not known before the run. It is shown as 1 ms.",
         "a value"},
    [UNDECIDED_CLOCK] = {"clock",
                         "The order depends on the value of the clock when the program starts."},
    [UNDECIDED_LIBUV] = {"libuv", "Whether an unreferenced callback runs in the last iteration "
                                  "depends on the libuv version. The order of 1.44 is shown."},
    [UNDECIDED_LONG_LOOP] = {"long-loop",
                             "This loop or recursion exceeds the step limit. What its remaining "
                             "iterations schedule, clear or exit is left out."},
    [UNDECIDED_INFINITE_LOOP] = {"endless-loop", "No interpreted code terminates this loop."},
    [UNDECIDED_UNKNOWN_CODE] = {"unknown-code",
                                "$N is not defined in this file, and it can access the loop. What "
                                "it schedules or clears is left out."},
    [UNDECIDED_UNKNOWN_FUNCTION] =
        {"unknown-function",
         "The target of this function pointer is unknown, so its call is left out."},
    [UNDECIDED_UNKNOWN_ID] = {"unknown-id",
                              "The id passed to $N is unknown, so the call is left out."},
    [UNDECIDED_FOREIGN_CALLBACK] =
        {"foreign-callback",
         "$N is passed to code that is not in this file. Its calls from there are left out."},
    [UNDECIDED_EXTERNAL_EVENT] =
        {"outside-event",
         "$N runs when a socket or a descriptor is ready, which the source "
         "does not tell. It is left out, with all that it schedules.",
         "This callback"},
    [UNDECIDED_SHARED_DATA] = {"shared-data", "The object declared or allocated here is written "
                                              "while a pool job that reads it may be running."},
    [UNDECIDED_UNSUPPORTED] = {"unsupported",
                               "This construct is not supported, so its effects are left out."},
    [UNDECIDED_NULL_DEREFERENCE] =
        {"crash", "The program dereferences a null pointer here, so no later callback is shown."},
    [UNDECIDED_UNREACHABLE] =
        {"crash", "The program reaches unreachable() here, so no later callback is shown."},
    [UNDECIDED_TOO_MANY_CALLS] = {"too-many-calls",
                                  "The program may not terminate: it was still running after "
                                  "10,000 callbacks. Only the first ones are shown."},
    [UNDECIDED_TOO_MANY_STEPS] = {"too-many-steps", "The program exceeds the interpreter's step or "
                                                    "stack limit. Later callbacks are left out."},
    [UNDECIDED_SEARCH_TRUNCATED] = {"search-cut-short",
                                    "The search reached its limit before it had tried all branches "
                                    "and timings, so there may be more races and other orders."},
};

static const char *const race_condition_formats[CHOICE_POINT_KIND_COUNT] = {
    [CHOICE_POINT_JITTER] = "the program is delayed by up to 1 ms before $L",
    [CHOICE_POINT_SLOW_JOB] = "the pool job from $L takes up to 1 ms longer",
    [CHOICE_POINT_WAKE_LATENCY] = "the loop wakes up to 1 ms late each time that it sleeps",
    [CHOICE_POINT_UNKNOWN_DURATION] = "$N at $L, whose length is unknown, takes about $T",
    [CHOICE_POINT_UNKNOWN_DELAY] = "the delay at $L, which is unknown, is about $T",
};

char *prediction_format_location(const struct source_site *site)
{
    g_autofree char *file = g_path_get_basename(site->file);
    return g_strdup_printf("%s:%u", file, site->line);
}

char *prediction_format_call_kind(const struct predicted_call *call)
{
    if (call->queue != QUEUE_TIMERS)
        return g_strdup(get_callback_noun(call->queue, call->queue == QUEUE_IO ? SOURCE_JOB : 0));
    return g_strdup_printf("%s %" G_GUINT64_FORMAT " ms", call->repeats ? "interval" : "timeout",
                           call->delay_ms);
}

char *prediction_format_race_condition(const struct race *race)
{
    const struct source_site *site = race->choice_point.site;
    GString *text = g_string_new(race_condition_formats[race->choice_point.kind]);
    if (!site && race->choice_point.kind == CHOICE_POINT_JITTER)
        g_string_printf(text, "the loop is delayed by up to 1 ms, %s ms into the run",
                        format_count(race->choice_point.time_ns / MS).text);
    g_string_append(text, race->needs_other_decisions ? ", in one of the other orders" : "");
    g_string_replace(text, "$T", format_duration(race->delay_ns).text, 1);
    if (site) {
        g_autofree char *location = prediction_format_location(site);
        g_string_replace(text, "$L", location, 1);
        g_string_replace(text, "$N", site->name ? site->name : "the code", 1);
    }
    return g_string_free(text, false);
}

const char *prediction_get_undecided_name(enum undecided_kind kind)
{
    return undecided_formats[kind].name;
}

char *prediction_format_undecided_reason(const struct undecided_reason *reason)
{
    GString *text = g_string_new(undecided_formats[reason->kind].text);
    const char *name = reason->name ? reason->name : undecided_formats[reason->kind].default_name;
    if (name)
        g_string_replace(text, "$N", name, 1);
    return g_string_free(text, false);
}
