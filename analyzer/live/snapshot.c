#include "snapshot.h"

static void clear_live_stall(void *stall)
{
    finding_unref(((struct live_stall *)stall)->finding);
}

GArray *live_stalls_new(void)
{
    GArray *stalls = g_array_new(false, false, sizeof(struct live_stall));
    g_array_set_clear_func(stalls, clear_live_stall);
    return stalls;
}

void live_stalls_add(GArray *stalls, struct live_stall stall)
{
    finding_ref(stall.finding);
    g_array_append_val(stalls, stall);
}

void snapshot_init(struct snapshot *snapshot, const struct trace *trace, uint64_t time_ns)
{
    *snapshot = (struct snapshot){trace,
                                  time_ns,
                                  .loops = g_array_new(false, false, sizeof(struct loop_snapshot)),
                                  .callbacks = g_ptr_array_new(),
                                  .finalized = live_stalls_new(),
                                  .open = live_stalls_new(),
                                  .long_running = live_stalls_new()};
}

void snapshot_clear(struct snapshot *snapshot)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        call_times_clear(&snapshot->queues[queue]);
    g_array_unref(snapshot->loops);
    g_ptr_array_unref(snapshot->callbacks);
    g_array_unref(snapshot->finalized);
    g_array_unref(snapshot->open);
    g_array_unref(snapshot->long_running);
}

const struct live_stall *snapshot_find_ongoing_stall(const struct snapshot *snapshot)
{
    const struct live_stall *longest = nullptr;
    for (guint i = 0; i < snapshot->open->len; i++) {
        const struct live_stall *stall = live_stalls_get(snapshot->open, i);
        if (stall->finding->is_ongoing &&
            (!longest || stall->finding->total_ns > longest->finding->total_ns))
            longest = stall;
    }
    return longest;
}

static uint64_t count_unreported(const GArray *stalls, enum finding_kind kind)
{
    uint64_t count = 0;
    for (guint i = 0; i < stalls->len; i++) {
        const struct live_stall *stall = live_stalls_get(stalls, i);
        count += !stall->was_reported &&
                 (kind == FINDING_KIND_COUNT || kind == stall->finding->worst.kind);
    }
    return count;
}

uint64_t snapshot_count_new_stalls(const struct snapshot *snapshot, enum finding_kind kind)
{
    return count_unreported(snapshot->finalized, kind) +
           count_unreported(snapshot->long_running, kind);
}

void loop_times_add(struct loop_times *destination, const struct loop_times *source)
{
    destination->observed_ns += source->observed_ns;
    destination->busy_ns += source->busy_ns;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        destination->phase_ns[phase] += source->phase_ns[phase];
}

double loop_times_get_fraction(const struct loop_times *times, uint64_t part_ns)
{
    return times->observed_ns ? MIN((double)part_ns / (double)times->observed_ns, 1) : 0;
}
