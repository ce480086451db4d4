/* chain QUEUE COUNT: runs COUNT callbacks, each scheduled by the one before it. */
#include <loopscope/loop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *queue;
static long remaining;

static void step(ls_loop *loop, void *arg);

static void schedule_step(ls_loop *loop, void *arg)
{
    if (strcmp(queue, "tick") == 0)
        ls_next_tick(loop, step, nullptr); /* scheduled here */
    else
        ls_set_immediate(loop, step, nullptr);
}

static void step(ls_loop *loop, void *arg) /* defined here */
{
    if (--remaining > 0)
        schedule_step(loop, arg);
}

int main(int argc, char **argv)
{
    queue = argv[1];
    remaining = strtol(argv[2], nullptr, 10);
    puts("started");
    fflush(stdout);
    int status = ls_main(schedule_step, nullptr);
    puts("finished");
    return status;
}
