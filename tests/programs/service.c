/* A long-lived loop: a 10 ms heartbeat, and a 100 ms block for each byte on standard input. */
#include <loopscope/loop.h>
#include <stdio.h>
#include <unistd.h>

static void heartbeat(ls_loop *loop, void *arg)
{
}

static void on_input(ls_loop *loop, int fd, int events, void *arg)
{
    char byte;
    if (read(fd, &byte, 1) != 1) {
        ls_stop(loop);
        return;
    }
    usleep(100000);
    puts("done");
    fflush(stdout);
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_interval(loop, heartbeat, nullptr, 10);
    ls_watch(loop, STDIN_FILENO, LS_READABLE, on_input, nullptr);
    printf("%d\n", getpid());
    fflush(stdout);
}

int main(void)
{
    return ls_main(script, nullptr);
}
