/* The statistics of a running target since the previous snapshot, and its current state. */
#pragma once

#include "analyzer/model/markers.h"

/* One stall, with a finding of its own. */
struct live_stall {
    struct finding *finding;
    struct time_range range;
    bool was_reported; /* an earlier snapshot reported it as long-running */
};

struct loop_times {
    uint64_t observed_ns;
    uint64_t busy_ns;
    uint64_t phase_ns[PHASE_COUNT];
};

struct loop_snapshot {
    const struct trace_loop *loop;
    struct loop_times times;
    double recent_utilisation; /* an exponential moving average */
    bool has_ended;
};

struct snapshot {
    const struct trace *trace;
    uint64_t time_ns;
    bool is_last; /* of its trace; the loops may resume in the next trace */
    uint64_t event_count;
    uint64_t lost_event_count;
    GArray *loops;        /* struct loop_snapshot */
    GPtrArray *callbacks; /* struct callback: those that have run, with only these calls' times */
    struct call_times queues[QUEUE_COUNT];
    uint64_t waiting[QUEUE_COUNT]; /* calls that are ready now, and have not started */

    /*
     * Arrays of struct live_stall. A stall is finalized once, when its delayed callbacks are known.
     */
    GArray *finalized;
    GArray *open;         /* ongoing, or ended too recently to be finalized */
    GArray *long_running; /* the elements of `open` that have just reached 1 s */
};

static inline const struct live_stall *live_stalls_get(const GArray *stalls, guint index)
{
    return &g_array_index(stalls, struct live_stall, index);
}

static inline const struct loop_snapshot *snapshot_get_loop(const struct snapshot *snapshot,
                                                            guint index)
{
    return &g_array_index(snapshot->loops, struct loop_snapshot, index);
}

void snapshot_init(struct snapshot *snapshot, const struct trace *trace, uint64_t time_ns);
void snapshot_clear(struct snapshot *snapshot);

/* The longest stall that is ongoing, or NULL. */
const struct live_stall *snapshot_find_ongoing_stall(const struct snapshot *snapshot);

/* Counts the stalls of `kind` that no earlier snapshot counted. FINDING_KIND_COUNT matches all. */
uint64_t snapshot_count_new_stalls(const struct snapshot *snapshot, enum finding_kind kind);

/* Creates an array of struct live_stall that holds a reference to each element's finding. */
GArray *live_stalls_new(void);
void live_stalls_add(GArray *stalls, struct live_stall stall);

void loop_times_add(struct loop_times *destination, const struct loop_times *source);
double loop_times_get_fraction(const struct loop_times *times, uint64_t part_ns);
