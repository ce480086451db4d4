/*
 * check_cases CASE: a healthy program for `check`, with one injected fault. It keeps its priority
 * and uses a fixed amount of CPU time, so that it does the same work under CPU contention.
 */
#include "fixture.h"

enum {
    TASK_COUNT = 30,
};

static ls_id heartbeat_id;
static ls_id watch_id;
static int pipe_ends[2];

static NOINLINE void compute(long long ms)
{
    long long end_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) + ms * MS;
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        for (volatile int step = 0; step < 20000; step++)
            continue;
}

static void heartbeat(ls_loop *loop, void *arg)
{
}

static void follow_up(ls_loop *loop, void *arg)
{
}

static void run_task(ls_loop *loop, void *arg)
{
    compute(2);
    ls_next_tick(loop, follow_up, nullptr);
}

static void write_to_pipe(void *arg)
{
    CHECK(write(pipe_ends[1], "", 1) == 1);
}

static void on_pipe(ls_loop *loop, int fd, int events, void *arg)
{
    ls_clear(loop, watch_id);
}

/* Within the budget in CPU time, but several times over it in wall time under contention. */
static void run_long_task(ls_loop *loop, void *arg)
{
    compute(15);
    usleep(1000);
}

static void run_last_task(ls_loop *loop, void *arg)
{
    ls_clear(loop, heartbeat_id);
    ls_set_immediate(loop, follow_up, nullptr);
}

static void healthy(ls_loop *loop, void *arg)
{
}

static void sleeps(ls_loop *loop, void *arg)
{
    usleep(80000); /* sleeps */
    __asm__ __volatile__("");
}

static void computes(ls_loop *loop, void *arg)
{
    compute(80);
    __asm__ __volatile__("");
}

static void exits(ls_loop *loop, void *arg)
{
    usleep(80000);
    exit(0);
}

static void hangs(ls_loop *loop, void *arg)
{
    print_pid();
    pause();
}

static void execs(ls_loop *loop, void *arg)
{
    execlp("sleep", "sleep", "0.2", nullptr);
}

static void forks(ls_loop *loop, void *arg)
{
    if (fork() == 0)
        ls_set_immediate(loop, sleeps, nullptr);
}

static void script(ls_loop *loop, void *fault)
{
    CHECK(pipe(pipe_ends) == 0);
    heartbeat_id = ls_set_interval(loop, heartbeat, nullptr, 10);
    for (int i = 0; i < TASK_COUNT; i++)
        ls_set_timeout(loop, run_task, nullptr, 30 + 4 * i);
    ls_set_timeout(loop, run_long_task, nullptr, 5);
    ls_set_timeout(loop, *(ls_callback *)fault, nullptr, 160);
    ls_set_timeout(loop, run_last_task, nullptr, 180);
    watch_id = ls_watch(loop, pipe_ends[0], LS_READABLE, on_pipe, nullptr);
    ls_queue_work(loop, write_to_pipe, follow_up, nullptr);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {
        {"healthy", healthy}, {"sleeps", sleeps}, {"computes", computes}, {"exits", exits},
        {"hangs", hangs},     {"execs", execs},   {"forks", forks},       {0},
    };
    ls_callback fault = find_case(cases, argc, argv);
    return ls_main(script, &fault);
}
