/*
 * Stops its tracer, fills the ring buffer with polls, and then polls for 200 ms while it is full.
 */
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

static void poll_repeatedly(int loop, int count, int timeout_ms)
{
    while (count-- > 0)
        epoll_wait(loop, &(struct epoll_event){0}, 1, timeout_ms);
}

int main(void)
{
    int loop = epoll_create1(0);
    poll_repeatedly(loop, 50, 1);
    kill(getppid(), SIGSTOP);
    poll_repeatedly(loop, 850000, 0);
    poll_repeatedly(loop, 200, 1);
    kill(getppid(), SIGCONT);
    poll_repeatedly(loop, 50, 1);
    return close(loop);
}
