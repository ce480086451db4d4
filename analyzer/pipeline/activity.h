/* How one loop spent its time: busy or polling, and in which phases. */
#pragma once

#include "analyzer/model/markers.h"

struct activity {
    uint64_t busy_ns;
    uint64_t polling_ns;
    uint64_t first_ns;
    uint64_t last_ns;
    struct histogram phases[PHASE_COUNT]; /* one value for each phase pass that ran a call */

    enum timeline_entry_kind state; /* the kind of the last state change */
    enum phase pass_phase;          /* PHASE_COUNT between phase passes */
    uint64_t pass_start_ns;
    uint64_t pass_end_ns;
};

void activity_init(struct activity *activity);
void activity_clear(struct activity *activity);

/* Adds a marker to `gaps` for each time range with lost events. */
void activity_process_entries(struct activity *activity, const struct timeline_entry *entries,
                              size_t count, uint32_t loop, struct marker_list *gaps);

/* Returns the fraction of the observed time in which the loop was not polling. */
double activity_get_utilisation(const struct activity *activity);
