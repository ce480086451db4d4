/* explain_cases NAME...: one small program for each kind of output of `explain`. */
#include <loopscope/loop.h>
#include <loopscope/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static const char *volatile last_run;

/* Each has a body of its own, so that the compiler cannot merge them. */
#define LEAF(name)                                                                                 \
    static void name(ls_loop *loop, void *arg)                                                     \
    {                                                                                              \
        last_run = #name;                                                                          \
    }
LEAF(first)
LEAF(second)
LEAF(older)
LEAF(tick)
LEAF(second_tick)
LEAF(microtask)
LEAF(inner_tick)
LEAF(immediate)
LEAF(second_immediate)
LEAF(grandchild)
LEAF(timeout)
LEAF(second_timeout)
LEAF(longer_timeout)
LEAF(either_queue)
LEAF(cleared)
LEAF(closed)
LEAF(closed_last)

static __attribute__((noinline)) void spin(uint64_t ms)
{
    uint64_t until_ns = uv_hrtime() + ms * 1000000;
    while (uv_hrtime() < until_ns)
        continue;
}

static void sleep_ms(void *ms)
{
    usleep(strtoul(ms, nullptr, 10) * 1000);
}

static void queue_inner_tick(ls_loop *loop, void *arg)
{
    ls_next_tick(loop, inner_tick, nullptr);
}

static void child(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, grandchild, nullptr, 3);
}

static void queues(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, immediate, nullptr);
    ls_set_immediate(loop, second_immediate, nullptr);
    ls_set_immediate(loop, child, nullptr);
    ls_set_immediate(loop, either_queue, nullptr);
    ls_set_timeout(loop, timeout, nullptr, 0);
    ls_set_timeout(loop, second_timeout, nullptr, 0);
    ls_set_timeout(loop, longer_timeout, nullptr, 10);
    ls_clear(loop, ls_set_timeout(loop, cleared, nullptr, 50));
    ls_queue_microtask(loop, queue_inner_tick, nullptr);
    ls_queue_microtask(loop, microtask, nullptr);
    ls_next_tick(loop, tick, nullptr);
    ls_next_tick(loop, second_tick, nullptr);
    ls_next_tick(loop, either_queue, nullptr);
}

static void set_timeout_and_immediate(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, timeout, nullptr, 0);
    ls_set_immediate(loop, immediate, nullptr);
}

static void from_timer(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, set_timeout_and_immediate, nullptr, 1);
}

static void from_job(ls_loop *loop, void *arg)
{
    ls_queue_work(loop, sleep_ms, set_timeout_and_immediate, "1");
}

static void deadlines(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, second, nullptr, 300);
    ls_set_timeout(loop, first, nullptr, 100);
}

/* Due at 100, 150 and 200 ms, and all overdue in the first timers phase. */
static void timer_list(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, older, nullptr, 100);
    ls_set_timeout(loop, second, nullptr, 150);
    usleep(100000);
    ls_set_timeout(loop, first, nullptr, 100);
    usleep(200000);
}

static void jobs(ls_loop *loop, void *arg)
{
    ls_queue_work(loop, sleep_ms, second, "300");
    ls_queue_work(loop, sleep_ms, first, "100");
    ls_set_timeout(loop, timeout, nullptr, 200);
}

static void on_connection(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
}

static void closes(ls_loop *loop, void *arg)
{
    ls_tcp *tcp;
    if (ls_tcp_listen(loop, &tcp, "127.0.0.1", 0, on_connection, nullptr) == 0)
        ls_tcp_close(tcp, closed, nullptr);
    if (ls_tcp_listen(loop, &tcp, "127.0.0.1", 0, on_connection, nullptr) == 0)
        ls_tcp_close(tcp, closed_last, nullptr);
    ls_set_immediate(loop, immediate, nullptr);
}

/* Both stalls are in this function, but on different lines, and they delay different calls. */
static void block_loop(ls_loop *loop, void *is_long)
{
    ls_set_immediate(loop, is_long ? second : first, nullptr);
    if (is_long) {
        usleep(200000); /* the long line */
        last_run = "long";
    } else {
        usleep(80000); /* the short line */
        ls_set_immediate(loop, block_loop, "long");
    }
}

static void compute_40_ms(ls_loop *loop, void *arg)
{
    spin(40);
}

static void stalls(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, block_loop, nullptr);
    ls_set_immediate(loop, compute_40_ms, nullptr);
}

static void refill(ls_loop *loop, void *arg)
{
    static long remaining = 2000000;
    if (--remaining)
        ls_next_tick(loop, refill, nullptr);
}

static void flood(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, immediate, nullptr);
    ls_set_immediate(loop, second_immediate, nullptr);
    ls_next_tick(loop, refill, nullptr);
}

static void stops(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, immediate, nullptr);
    printf("%d\n", getpid());
    fflush(stdout);
    raise(SIGSTOP);
}

static void on_pipe(ls_loop *loop, int fd, int events, void *arg)
{
    ls_stop(loop);
}

static void bounded(ls_loop *loop, void *arg)
{
    int fds[2];
    if (pipe(fds) == 0 && write(fds[1], "x", 1) == 1)
        ls_watch(loop, fds[0], LS_READABLE, on_pipe, nullptr);
    usleep(50000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        ls_callback script;
    } cases[] = {
        {"queues", queues},       {"from_timer", from_timer}, {"from_job", from_job},
        {"deadlines", deadlines}, {"timer_list", timer_list}, {"jobs", jobs},
        {"closes", closes},       {"stalls", stalls},         {"flood", flood},
        {"stops", stops},         {"bounded", bounded},
    };
    for (int i = 1; i < argc; i++) /* a loop for each name */
        for (size_t j = 0; j < sizeof cases / sizeof *cases; j++)
            if (strcmp(argv[i], cases[j].name) == 0 && ls_main(cases[j].script, nullptr) != 0)
                return 1;
    return 0;
}
