/*
 * termination MODE [COMMAND...]: finishes 5,000 calls, which leaves a partly filled batch, and then
 * terminates or hangs as MODE selects.
 */
#include <loopscope/loop.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **arguments;

static void heartbeat(ls_loop *loop, void *arg)
{
}

static bool is_mode(const char *mode)
{
    return strcmp(arguments[0], mode) == 0;
}

static void last(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, heartbeat, nullptr, is_mode("idle") ? 60000 : 1);
    printf("%d\n", getpid());
    fflush(stdout);
    if (is_mode("exit"))
        _exit(7);
    if (is_mode("crash"))
        raise(SIGSEGV);
    if (is_mode("kill"))
        raise(SIGKILL);
    if (is_mode("exec"))
        execv(arguments[1], arguments + 1);
    if (is_mode("thread-exit"))
        pthread_exit(nullptr);
    if (is_mode("ignore-sigint"))
        signal(SIGINT, SIG_IGN);
    if (is_mode("hang") || is_mode("ignore-sigint"))
        sleep(60);
}

static void counted(ls_loop *loop, void *arg)
{
    static int count;
    ls_set_immediate(loop, ++count < 5000 ? counted : last, nullptr);
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, counted, nullptr);
}

int main(int argc, char **argv)
{
    arguments = argv + 1;
    return ls_main(script, nullptr);
}
