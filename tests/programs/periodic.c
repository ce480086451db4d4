/*
 * periodic runtime|epoll: prints its pid, iterates every millisecond until its input ends, and
 * prints "done". Some iterations compute, and some sleep. node/periodic.js does the same.
 */
#include "fixture.h"

#include <poll.h>
#include <sys/epoll.h>

static bool run_iteration(void)
{
    static int count;
    if (++count % 20 == 10)
        SPIN_MS(4);
    if (count % 20 == 0)
        usleep(25000);
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0;
}

static void tick(ls_loop *loop, void *remaining)
{
    if (remaining)
        ls_next_tick(loop, tick, (char *)remaining - 1);
}

static void iterate(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, tick, (void *)20);
    if (run_iteration())
        ls_set_timeout(loop, iterate, nullptr, 1);
}

int main(int argc, char **argv)
{
    print_pid();
    if (strcmp(argv[1], "epoll") == 0)
        for (int loop = epoll_create1(0); run_iteration();)
            epoll_wait(loop, &(struct epoll_event){0}, 1, 1);
    else
        CHECK(ls_main(iterate, nullptr) == 0);
    puts("done");
    return 0;
}
