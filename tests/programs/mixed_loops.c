/* A libuv loop on a second thread, and a plain epoll loop on the main thread that then hangs. */
#include "fixture.h"

#include <sys/epoll.h>
#include <uv.h>

static void on_timer(uv_timer_t *timer)
{
}

static void *run_libuv_loop(void *unused)
{
    uv_timer_t timer;
    uv_timer_init(uv_default_loop(), &timer);
    uv_timer_start(&timer, on_timer, 5, 5);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return nullptr;
}

static NOINLINE void hang(void)
{
    print_pid();
    for (;;)
        pause();
}

int main(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    pthread_t thread;
    int pipe_fds[2];
    int poll_fd = epoll_create1(0);
    CHECK(pipe(pipe_fds) == 0 && epoll_ctl(poll_fd, EPOLL_CTL_ADD, pipe_fds[0], &event) == 0);
    CHECK(pthread_create(&thread, nullptr, run_libuv_loop, nullptr) == 0);
    epoll_wait(poll_fd, &event, 1, 50);
    hang();
}
