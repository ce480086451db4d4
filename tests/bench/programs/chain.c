/*
 * chain QUEUE CALLS [MS]: empty callbacks that reschedule themselves on QUEUE. With MS, repeats
 * rounds of CALLS until MS milliseconds have passed. chain.js is the same for Node.
 *
 * Ticks and immediates run one at a time. A single timer would only measure sleep, so many are
 * pending, and the loop's idle time is subtracted.
 */
#include "workload.h"

#include <loopscope/loop.h>
#include <stdbool.h>
#include <string.h>
#include <uv.h>

#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "chain_lttng.h"
#define PEER_EVENT(...) lttng_ust_tracepoint(chain, __VA_ARGS__)
#else
#define PEER_EVENT(...) ((void)0)
#endif

#define INLINE static inline __attribute__((always_inline))

enum queue_kind {
    TICKS,
    IMMEDIATES,
    TIMERS,
    QUEUE_KIND_COUNT
};

enum {
    TIMERS_IN_FLIGHT = 10000,
};

static const char *const queue_names[] = {"ticks", "immediates", "timers"};

static struct {
    enum queue_kind queue;
    uint64_t scheduled, calls, target_calls, calls_per_round;
    uint64_t min_duration_ns, started_ns, busy_ns;
} chain;

static void on_tick(ls_loop *loop, void *arg);
static void on_immediate(ls_loop *loop, void *arg);
static void on_timer(ls_loop *loop, void *arg);

/* Called when a round is fully scheduled. Not instrumented: uftrace should see only callbacks. */
static __attribute__((noinline, no_instrument_function)) bool extend_or_finish(ls_loop *loop)
{
    if (chain.min_duration_ns &&
        read_clock_ns(CLOCK_MONOTONIC) - chain.started_ns < chain.min_duration_ns) {
        chain.target_calls += chain.calls_per_round;
        return true;
    }
    if (chain.calls == chain.target_calls)
        chain.busy_ns = read_clock_ns(CLOCK_MONOTONIC) - chain.started_ns -
                        uv_metrics_idle_time(ls_uv_loop(loop));
    return false;
}

INLINE void schedule_callback(ls_loop *loop, enum queue_kind queue)
{
    static const ls_callback callbacks[] = {on_tick, on_immediate, on_timer};
    chain.scheduled++;
    PEER_EVENT(enqueue, chain.scheduled, queue, (uintptr_t)callbacks[queue]);
    if (queue == TICKS)
        ls_next_tick(loop, callbacks[queue], NULL);
    else if (queue == IMMEDIATES)
        ls_set_immediate(loop, callbacks[queue], NULL);
    else
        ls_set_timeout(loop, callbacks[queue], NULL, 1);
}

INLINE void run_call(ls_loop *loop, enum queue_kind queue)
{
    chain.calls++;
    PEER_EVENT(dequeue, chain.calls);
    if (chain.scheduled < chain.target_calls || extend_or_finish(loop))
        schedule_callback(loop, queue);
    PEER_EVENT(complete, chain.calls);
}

static void on_tick(ls_loop *loop, void *arg)
{
    run_call(loop, TICKS);
}

static void on_immediate(ls_loop *loop, void *arg)
{
    run_call(loop, IMMEDIATES);
}

static void on_timer(ls_loop *loop, void *arg)
{
    run_call(loop, TIMERS);
}

static void run_script(ls_loop *loop, void *arg)
{
    uint64_t in_flight = 1;
    if (chain.queue == TIMERS) {
        in_flight = chain.target_calls < TIMERS_IN_FLIGHT ? chain.target_calls : TIMERS_IN_FLIGHT;
        uv_loop_configure(ls_uv_loop(loop), UV_METRICS_IDLE_TIME);
    }
    chain.started_ns = read_clock_ns(CLOCK_MONOTONIC);
    while (chain.scheduled < in_flight)
        schedule_callback(loop, chain.queue);
}

static enum queue_kind parse_queue_kind(const char *name)
{
    for (enum queue_kind queue = 0; queue < QUEUE_KIND_COUNT; queue++)
        if (strcmp(name, queue_names[queue]) == 0)
            return queue;
    errx(1, "unknown queue '%s'", name);
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4)
        errx(1, "usage: chain ticks|immediates|timers CALLS [MS]");
    chain.queue = parse_queue_kind(argv[1]);
    chain.target_calls = chain.calls_per_round = parse_count(argv[2], UINT32_MAX);
    chain.min_duration_ns = argc == 4 ? parse_count(argv[3], 600000) * 1000000 : 0;
    if (ls_main(run_script, NULL) != 0 || chain.calls != chain.target_calls)
        errx(1, "made %" PRIu64 " calls of %" PRIu64, chain.calls, chain.target_calls);
    printf("{\"calls\": %" PRIu64 ", \"busy_ns\": %" PRIu64 "}\n", chain.calls, chain.busy_ns);
    return 0;
}
