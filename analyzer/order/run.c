#include "run.h"

struct run *run_new(void)
{
    struct run run = {g_array_new(false, false, sizeof(struct predicted_call)),
                      g_array_new(false, false, sizeof(struct choice_point)),
                      g_array_new(false, false, sizeof(struct undecided_reason)),
                      g_array_new(false, false, sizeof(uint64_t))};
    return g_memdup2(&run, sizeof run);
}

void run_free(struct run *run)
{
    if (!run)
        return;
    g_array_unref(run->calls);
    g_array_unref(run->choice_points);
    g_array_unref(run->undecided_reasons);
    g_array_unref(run->ready_times_ns);
    g_free(run);
}
