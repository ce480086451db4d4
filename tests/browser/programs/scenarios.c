/* Loops for the page to draw. argv[1] selects the scenario. */
#include <loopscope/loop.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    CHAIN_LENGTH = 100000, /* more calls than the page holds */
    LOOP_COUNT = 100,      /* more loops than it holds */
};

static void block(long ms)
{
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static void heartbeat(ls_loop *loop, void *arg)
{
}

static void long_block(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, heartbeat, NULL, 1);
    block(400);
}

static void short_block(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, heartbeat, NULL, 1);
    ls_set_timeout(loop, long_block, NULL, 200);
    block(150);
}

static void stalls(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, short_block, NULL);
}

static void healthy(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, heartbeat, NULL, 5);
}

static void chain(ls_loop *loop, void *call_count)
{
    if ((intptr_t)call_count < CHAIN_LENGTH)
        ls_next_tick(loop, chain, (void *)((intptr_t)call_count + 1));
}

static void on_readable(ls_loop *loop, int fd, int events, void *arg)
{
    ls_stop(loop);
}

/* The time at which a pipe becomes readable is not traced, so its wait is an upper bound. */
static void fill_pipe(ls_loop *loop, void *arg)
{
    int pipe_fds[2];
    if (pipe(pipe_fds) == 0 && ls_watch(loop, pipe_fds[0], LS_READABLE, on_readable, NULL) &&
        write(pipe_fds[1], "", 1) == 1)
        block(150);
}

static void bounded(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, fill_pipe, NULL, 5);
}

static void microtask(ls_loop *loop, void *arg)
{
}

static void late_tick(ls_loop *loop, void *arg)
{
}

static void cancelled(ls_loop *loop, void *arg)
{
}

static void first_microtask(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, late_tick, NULL);
}

static ls_id timeout_id;
static ls_id interval_id;

static void on_interval(ls_loop *loop, void *arg)
{
    static int call_count;
    ls_clear(loop, ++call_count == 1 ? timeout_id : interval_id);
}

static void order(ls_loop *loop, void *arg)
{
    timeout_id = ls_set_timeout(loop, cancelled, NULL, 60000);
    interval_id = ls_set_interval(loop, on_interval, NULL, 200);
    ls_queue_microtask(loop, first_microtask, NULL);
    ls_queue_microtask(loop, microtask, NULL);
}

static void slow_work(void *arg)
{
    block(150);
}

static void pool(ls_loop *loop, void *arg)
{
    for (int i = 0; i < 12; i++)
        ls_queue_work(loop, slow_work, heartbeat, NULL);
}

static void *run_loop(void *is_slow)
{
    ls_main(is_slow ? long_block : heartbeat, NULL);
    return NULL;
}

static int run_threads(void)
{
    for (intptr_t i = 0; i < LOOP_COUNT; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_loop, (void *)(intptr_t)(i == LOOP_COUNT - 2)))
            return 1;
        pthread_join(thread, NULL);
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        ls_callback script;
    } scenarios[] = {{"stalls", stalls},   {"healthy", healthy}, {"chain", chain},
                     {"bounded", bounded}, {"order", order},     {"pool", pool}};
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(name, scenarios[i].name) == 0)
            return ls_main(scenarios[i].script, NULL);
    return strcmp(name, "threads") == 0 ? run_threads() : 2;
}
