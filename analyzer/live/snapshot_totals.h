/* The sum of many snapshots. It has no pointer into a trace, so it may outlive the trace. */
#pragma once

#include "snapshot.h"

struct loop_totals {
    uint32_t pid;
    uint32_t tid;
    char *process_name;
    struct loop_times times;
    bool has_ended;
};

struct snapshot_totals {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t lost_event_count;
    uint64_t stall_count;
    struct loop_times times; /* of all loops */
    GHashTable *loops;       /* struct loop_totals, by thread id */
    struct call_times queues[QUEUE_COUNT];
    uint64_t waiting[QUEUE_COUNT]; /* at the end */
};

void snapshot_totals_init(struct snapshot_totals *totals, uint64_t start_ns);
void snapshot_totals_clear(struct snapshot_totals *totals);
void snapshot_totals_add(struct snapshot_totals *totals, const struct snapshot *snapshot);

/* Returns the mean number of calls waiting in `queue`, by Little's law. */
double snapshot_totals_get_queue_depth(const struct snapshot_totals *totals, enum queue queue);

/* Returns the loops that have not ended, by descending busy time. */
GList *snapshot_totals_list_loops(const struct snapshot_totals *totals);
