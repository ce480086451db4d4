/* plain_epoll MODE: a loop directly on epoll. MODE selects what its second iteration does. */
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static __attribute__((noinline)) void wait_for_helper(void)
{
    int inner = epoll_create1(0);
    epoll_wait(inner, &(struct epoll_event){0}, 1, 100); /* nested */
    close(inner);
}

static __attribute__((noinline)) void hang(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
    for (;;)
        pause();
}

/* Polls with a zero timeout, for longer than the tracer keeps an unused system call hook. */
static void spin(int loop, int through_libc)
{
    struct epoll_event event;
    for (clock_t until = clock() + CLOCKS_PER_SEC * 12 / 10; clock() < until;) {
        for (clock_t iteration_end = clock() + CLOCKS_PER_SEC / 10000; clock() < iteration_end;)
            ;
        if (through_libc)
            epoll_wait(loop, &event, 1, 0);
        else
            syscall(SYS_epoll_pwait, loop, &event, 1, 0, nullptr, 0);
    }
}

static __attribute__((noinline)) void run_mode(const char *mode, int loop)
{
    if (strncmp(mode, "spin", 4) == 0)
        spin(loop, strcmp(mode, "spin") == 0);
    if (strcmp(mode, "nested") == 0)
        wait_for_helper();
    if (strcmp(mode, "hang") == 0)
        hang();
    __asm__ __volatile__("");
}

int main(int argc, char **argv)
{
    struct epoll_event event = {.events = EPOLLIN};
    int fds[2];
    int loop = epoll_create1(0);
    if (pipe(fds) != 0 || epoll_ctl(loop, EPOLL_CTL_ADD, fds[0], &event) != 0)
        return 1;
    for (int iteration = 0; iteration < 3; iteration++) {
        if (strcmp(argv[1], "spin-raw") == 0)
            syscall(SYS_epoll_pwait, loop, &event, 1, 50, nullptr, 0);
        else
            epoll_wait(loop, &event, 1, 50);
        if (iteration == 1)
            run_mode(argv[1], loop);
    }
    close(loop);
    usleep(100000); /* the loop is over, so this is no stall */
    return 0;
}
