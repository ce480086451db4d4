/* process_tree MODE: runs loops of 3,000 calls each, on threads or in forked children. */
#include <loopscope/loop.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local int remaining;

static void counted(ls_loop *loop, void *arg)
{
    if (--remaining > 0)
        ls_set_immediate(loop, counted, nullptr);
}

static void script(ls_loop *loop, void *arg)
{
    remaining = 3000;
    ls_set_immediate(loop, counted, nullptr);
}

static void *run_loop(void *arg)
{
    ls_main(script, nullptr);
    return nullptr;
}

static void run_threads(void)
{
    pthread_t ids[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&ids[i], nullptr, run_loop, nullptr);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], nullptr);
}

static void run_sequentially(void)
{
    for (int i = 0; i < 4; i++)
        run_loop(nullptr);
}

static void do_nothing(ls_loop *loop, void *arg)
{
}

/* Runs 20 loops without a callback, and then waits for the end of standard input. */
static void run_empty_loops(void)
{
    for (int i = 0; i < 20; i++)
        ls_main(do_nothing, nullptr);
    puts("done");
    fflush(stdout);
    getchar();
}

static void run_forks(void)
{
    run_loop(nullptr);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            run_loop(nullptr);
            _exit(0);
        }
    }
    while (wait(nullptr) > 0)
        ;
}

/* Four processes continue the same loop. */
static void fork_twice(ls_loop *loop, void *arg)
{
    if (fork() < 0)
        abort();
    if (fork() < 0)
        abort();
    script(loop, arg);
}

static void fork_in_callback(void)
{
    ls_main(fork_twice, nullptr);
    while (wait(nullptr) > 0)
        ;
}

/* The parent exits, which removes its probe, before the child runs a callback. */
static void exit_parent(ls_loop *loop, void *arg)
{
    if (fork() != 0)
        _exit(0);
    setsid();
    usleep(400000);
    script(loop, arg);
}

static void run_daemon(void)
{
    ls_main(exit_parent, nullptr);
    for (int i = 0; i < 3; i++)
        run_loop(nullptr);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"threads", run_threads},
                 {"sequential", run_sequentially},
                 {"empty-loops", run_empty_loops},
                 {"forks", run_forks},
                 {"forks-in-callback", fork_in_callback},
                 {"daemon", run_daemon}};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    return 0;
}
