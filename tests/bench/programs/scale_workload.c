/*
 * scale_workload SCENARIO COUNT: a workload that is large in one dimension. scale_workload.js is
 * the same for Node.
 *
 * Every callback whose name begins with "counted" adds to the calls that are printed at the end.
 */
#include "workload.h"

#include <loopscope/loop.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_FUNCTIONS = 100000,
    MAX_LOOPS = 1000,
    STALL_US = 1200,
    STACK_DEPTH = 200,
    TIMERS_PER_STALL = 100,
    CALLS_PER_LOOP = 1000,
};

/* A compiler would take half a minute over this many functions. They are empty. */
__asm__(".macro one_function\n"
        ".pushsection .text\n"
        ".type counted_\\@, %function\n"
        "counted_\\@: ret\n"
        ".size counted_\\@, . - counted_\\@\n"
        ".popsection\n"
        ".quad counted_\\@\n"
        ".endm\n"
        ".pushsection .data\n"
        ".balign 8\n"
        "functions: .rept 100000\n"
        "one_function\n"
        ".endr\n"
        ".popsection\n");
extern const ls_callback functions[MAX_FUNCTIONS] __attribute__((visibility("hidden")));

static uint64_t count;
static _Atomic uint64_t calls;

static void counted_callback(ls_loop *loop, void *arg)
{
    calls++;
}

static void counted_stall(ls_loop *loop, void *arg)
{
    calls++;
    usleep(STALL_US);
}

static void schedule_distinct_callbacks(ls_loop *loop, void *arg)
{
    for (; calls < count; calls++)
        ls_set_immediate(loop, functions[calls], NULL);
}

static void schedule_timers(ls_loop *loop, void *arg)
{
    for (uint64_t i = 0; i < count; i++)
        ls_set_timeout(loop, counted_callback, NULL, 1 + i % 500);
}

/* All stalls are in one loop iteration, so each timer waits behind all of them. */
static void schedule_stalls(ls_loop *loop, void *arg)
{
    for (uint64_t i = 0; i < count; i++)
        ls_set_timeout(loop, counted_stall, NULL, 1);
    for (uint64_t i = 0; i < count * TIMERS_PER_STALL; i++)
        ls_set_timeout(loop, counted_callback, NULL, 1);
}

/* The bits of `path` choose between two calls, so each path has a stack of its own. */
static __attribute__((noinline)) void recurse_and_sleep(uintptr_t path,
                                                        int depth) /* NOLINT: it recurses */
{
    if (depth == 0) {
        usleep(STALL_US);
    } else if (path % 2) {
        recurse_and_sleep(path / 2, depth - 1);
        __asm__ __volatile__("nop");
    } else {
        recurse_and_sleep(path / 2, depth - 1);
    }
    __asm__ __volatile__("");
}

static void counted_recursion(ls_loop *loop, void *arg)
{
    recurse_and_sleep(calls, STACK_DEPTH);
    if (++calls < count)
        ls_set_immediate(loop, counted_recursion, NULL);
}

static void schedule_distinct_stacks(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, counted_recursion, NULL);
}

static void run_thread_script(ls_loop *loop, void *start_barrier)
{
    pthread_barrier_wait(start_barrier);
    for (int i = 0; i < CALLS_PER_LOOP; i++)
        ls_set_timeout(loop, i ? counted_callback : counted_stall, NULL, 1 + i % 100);
}

static void *run_loop(void *start_barrier)
{
    if (ls_main(run_thread_script, start_barrier) != 0)
        errx(1, "a loop failed");
    return NULL;
}

static void run_loops(ls_loop *loop, void *arg)
{
    static pthread_t threads[MAX_LOOPS];
    pthread_barrier_t start_barrier;
    pthread_barrier_init(&start_barrier, NULL, count);
    for (uint64_t i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, run_loop, &start_barrier) != 0)
            errx(1, "cannot start a thread");
    for (uint64_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static const struct scenario {
    const char *name;
    ls_callback script;
    uint64_t max_count;
} scenarios[] = {
    {"callbacks", schedule_distinct_callbacks, MAX_FUNCTIONS},
    {"timers", schedule_timers, 10000000},
    {"stalls", schedule_stalls, 100000},
    {"stacks", schedule_distinct_stacks, 100000},
    {"loops", run_loops, MAX_LOOPS},
    {0},
};

int main(int argc, char **argv)
{
    const struct scenario *scenario = scenarios;
    while (argc == 3 && scenario->name && strcmp(scenario->name, argv[1]) != 0)
        scenario++;
    if (argc != 3 || !scenario->name)
        errx(1, "usage: scale_workload callbacks|timers|stalls|stacks|loops COUNT");
    count = parse_count(argv[2], scenario->max_count);
    if (ls_main(scenario->script, NULL) != 0)
        errx(1, "the loop failed");
    printf("{\"calls\": %" PRIu64 "}\n", (uint64_t)calls);
    return 0;
}
