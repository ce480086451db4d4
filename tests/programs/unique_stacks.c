/*
 * Produces unboundedly many stacks: each iteration recurses along a new path through two functions.
 * The first byte of standard input starts it. At the second, it blocks for 100 ms and prints its
 * iteration count. It exits at the end of the input.
 */
#include "fixture.h"

enum {
    DEPTH = 200,
};

static unsigned long long seed = 1;
static volatile int effect;
static long long iteration_count;
static ls_id timer;

static void descend(int depth);

static NOINLINE void descend_left(int depth)
{
    descend(depth);
    effect++;
}

static NOINLINE void descend_right(int depth)
{
    descend(depth);
    effect--;
}

static NOINLINE void descend(int depth)
{
    seed = seed * 6364136223846793005ULL + 1;
    if (depth == DEPTH)
        SPIN_US(500) continue;
    else
        (seed >> 63 ? descend_left : descend_right)(depth + 1);
    effect++;
}

static void run_iteration(ls_loop *loop, void *arg)
{
    iteration_count++;
    for (int i = 0; i < 20; i++)
        descend(0);
}

static void on_input(ls_loop *loop, int fd, int events, void *arg)
{
    if (read(fd, &(char){0}, 1) != 1) {
        ls_stop(loop);
    } else if (!timer) {
        timer = ls_set_interval(loop, run_iteration, nullptr, 13);
    } else {
        ls_clear(loop, timer);
        usleep(100000);
        printf("%lld\n", iteration_count);
        fflush(stdout);
    }
}

static void script(ls_loop *loop, void *arg)
{
    ls_watch(loop, STDIN_FILENO, LS_READABLE, on_input, nullptr);
    print_pid();
}

int main(void)
{
    return ls_main(script, nullptr);
}
