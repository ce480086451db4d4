#include "activity.h"

void activity_init(struct activity *activity)
{
    *activity = (struct activity){.state = TIMELINE_END, .pass_phase = PHASE_COUNT};
}

void activity_clear(struct activity *activity)
{
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        histogram_clear(&activity->phases[phase]);
}

static inline void end_phase_pass(struct activity *activity)
{
    if (activity->pass_phase == PHASE_COUNT)
        return;
    histogram_add(&activity->phases[activity->pass_phase],
                  activity->pass_end_ns - activity->pass_start_ns);
    activity->pass_phase = PHASE_COUNT;
}

static inline void process_call(struct activity *activity, const struct call *call)
{
    if (call->phase != activity->pass_phase) {
        end_phase_pass(activity);
        activity->pass_phase = call->phase;
        activity->pass_start_ns = call->started_ns;
    }
    activity->pass_end_ns = call->ended_ns;
}

static inline void change_state(struct activity *activity, const struct timeline_entry *entry,
                                uint32_t loop, struct marker_list *gaps)
{
    uint64_t since_ns = activity->last_ns;
    end_phase_pass(activity);
    if (activity->state == TIMELINE_WAKE)
        activity->busy_ns += entry->time_ns - since_ns;
    else if (activity->state == TIMELINE_SLEEP)
        activity->polling_ns += entry->time_ns - since_ns;
    else if (activity->state == TIMELINE_GAP)
        marker_list_add(gaps, (struct timeline_marker){{since_ns, entry->time_ns}, nullptr, loop});
    if (!activity->first_ns)
        activity->first_ns = entry->time_ns;
    activity->last_ns = entry->time_ns;
    activity->state = entry->kind;
}

void activity_process_entries(struct activity *activity, const struct timeline_entry *entries,
                              size_t count, uint32_t loop, struct marker_list *gaps)
{
    for (const struct timeline_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->kind == TIMELINE_CALL)
            process_call(activity, &entry->call);
        else if (timeline_entry_changes_state(entry))
            change_state(activity, entry, loop, gaps);
    }
}

double activity_get_utilisation(const struct activity *activity)
{
    uint64_t observed_ns = activity->busy_ns + activity->polling_ns;
    return observed_ns ? (double)activity->busy_ns / (double)observed_ns : 0;
}
