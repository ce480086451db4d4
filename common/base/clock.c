#include "clock.h"

#include <time.h>

struct clock_sample {
    uint64_t ns;
    uint64_t cycles;
};

static struct clock_sample first_sample;

uint64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static uint64_t read_cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return clock_now_ns(); /* the runtime counts cycles on x86-64 only */
#endif
}

/* Returns the sample whose two cycle counter reads are closest together. */
static struct clock_sample sample_clocks(void)
{
    struct clock_sample best = {};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < 8; i++) {
        uint64_t before = read_cycles();
        uint64_t ns = clock_now_ns();
        uint64_t width = read_cycles() - before;
        if (width < best_width) {
            best_width = width;
            best = (struct clock_sample){ns, before + width / 2};
        }
    }
    return best;
}

void clock_calibrate(void)
{
    first_sample = sample_clocks();
}

/* The runtime resynchronizes every few milliseconds, so a scale error cannot accumulate. */
uint64_t clock_get_cycle_scale(void)
{
    static uint64_t scale;
    if (!scale) {
        struct clock_sample now = sample_clocks();
        scale = (uint64_t)(0x1p32 * (double)(now.ns - first_sample.ns) /
                           (double)(now.cycles - first_sample.cycles));
    }
    return scale;
}
