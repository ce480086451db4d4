/* Stalls whose stacks are hard to unwind or symbolize. */
#include "fixture.h"

#include <dlfcn.h>
#include <signal.h>
#include <uv.h>

static ls_callback selected_case;
static volatile int effect; /* a write after a call prevents a tail call */

static inline __attribute__((always_inline)) void checksum(void)
{
    SPIN_MS(50); /* sums */
}

static NOINLINE void encode(void)
{
    checksum(); /* inlines */
    effect++;
}

static void on_upload(ls_loop *loop, void *arg)
{
    encode(); /* encodes */
    effect++;
}

static NOINLINE void save(void)
{
    usleep(50000); /* saves */
    effect++;
}

static void on_save(ls_loop *loop, void *arg)
{
    save();
    effect += 2;
}

static void on_tail(ls_loop *loop, void *arg)
{
    save();
}

static NOINLINE void copy_through_buffer(void)
{
    volatile char buffer[200 << 10];
    buffer[0] = 1;
    usleep(50000); /* under a buffer */
    effect += buffer[0];
}

static void on_copy(ls_loop *loop, void *arg)
{
    copy_through_buffer();
    effect++;
}

static NOINLINE void descend(int depth)
{
    if (depth == 0)
        usleep(50000); /* at the bottom */
    else
        descend(depth - 1);
    effect++;
}

static void on_tree(ls_loop *loop, void *arg)
{
    descend(1000);
    effect++;
}

static void on_signal(int number)
{
    SPIN_MS(50); /* handles */
}

static void on_raise(ls_loop *loop, void *arg)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1); /* raises */
    effect++;
}

static NOINLINE long long get_now_ms(void)
{
    return get_now_ns() / MS;
}

static void on_busy_wait(ls_loop *loop, void *arg)
{
    long long end_ms = get_now_ms() + 50;
    while (get_now_ms() < end_ms) /* waits */
        continue;
}

static void on_plugin(ls_loop *loop, void *arg)
{
    static const char *const paths[] = {"./first.so", "./second.so"};
    void *plugin = dlopen(paths[effect], RTLD_NOW);
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, effect ? "second" : "first"))();
    dlclose(plugin);
    if (effect++ == 0)
        ls_set_immediate(loop, on_plugin, nullptr);
}

static void on_libuv_timer(uv_timer_t *timer)
{
    if (timer->data)
        copy_through_buffer();
    else
        save();
    effect++;
}

static void start_libuv_timer(ls_loop *loop, void *arg)
{
    static uv_timer_t timer;
    uv_timer_init(ls_uv_loop(loop), &timer);
    timer.data = arg;
    uv_timer_start(&timer, on_libuv_timer, 10, 0);
}

static void start_libuv_copy(ls_loop *loop, void *arg)
{
    start_libuv_timer(loop, "with a buffer");
}

static void on_input(ls_loop *loop, int fd, int events, void *arg)
{
    on_upload(loop, arg);
    ls_stop(loop);
}

static void wait_for_input(ls_loop *loop, void *arg)
{
    ls_watch(loop, STDIN_FILENO, LS_READABLE, on_input, nullptr);
    print_pid();
}

/* The secret comes from the environment, so that the program's binary does not contain it. */
static void on_secret(ls_loop *loop, void *arg)
{
    char copies[64][64];
    int fds[2];
    for (int i = 0; i < 64; i++)
        snprintf(copies[i], sizeof copies[i], "%s", getenv("SECRET") ?: "");
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0);
    setsockopt(fds[0], SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){0, 40000},
               sizeof(struct timeval));
    ls_watch(loop, fds[1], LS_READABLE, on_input, nullptr);
    SPIN_MS(20);
    while (write(fds[0], copies, sizeof copies) > 0)
        continue;
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, selected_case, nullptr, 1);
}

int main(int argc, char **argv)
{
    static const struct fixture_case cases[] = {
        {"inline", on_upload},
        {"sleep", on_save},
        {"tail", on_tail},
        {"buffer", on_copy},
        {"deep", on_tree},
        {"signal", on_raise},
        {"clock", on_busy_wait},
        {"plugin", on_plugin},
        {"libuv", start_libuv_timer},
        {"libuv-buffer", start_libuv_copy},
        {"input", wait_for_input},
        {"secret", on_secret},
        {0},
    };
    selected_case = prepare_case(cases, argc, argv);
    return ls_main(script, nullptr);
}
