/*
 * Replaces the clock of a program, libloopscope and libuv with one that advances only during
 * sleeps, so that the order is independent of load. DELAYED_READ=N advances it by 1 ms at the Nth
 * read.
 */
#pragma once

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

static long fake_ms = 1000;
static long reads_until_delay;
static int is_waiting_for_pool;

__attribute__((constructor)) static void init_fake_clock(void)
{
    const char *delayed_read = getenv("DELAYED_READ");
    reads_until_delay = delayed_read ? strtol(delayed_read, nullptr, 10) : 0;
    setenv("UV_THREADPOOL_SIZE", "1", 1);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!is_waiting_for_pool && gettid() == getpid() && --reads_until_delay == 0)
        fake_ms++;
    *now = (struct timespec){fake_ms / 1000, fake_ms % 1000 * 1000000};
    return 0;
}

int epoll_pwait(int poll, struct epoll_event *events, int capacity, int ms, const sigset_t *mask)
{
    int count = (int)syscall(SYS_epoll_pwait, poll, events, capacity, ms > 0 ? 0 : ms, nullptr, 0);
    fake_ms += count == 0 && ms > 0 ? ms : 0;
    return count;
}

int epoll_wait(int poll, struct epoll_event *events, int capacity, int ms)
{
    return epoll_pwait(poll, events, capacity, ms, nullptr);
}

static void do_nothing(uv_work_t *work)
{
}

/* The pool has one thread, so all earlier jobs have finished when this function's job has. */
int usleep(useconds_t us)
{
    uv_loop_t loop;
    uv_work_t work;
    is_waiting_for_pool = 1;
    uv_loop_init(&loop);
    uv_queue_work(&loop, &work, do_nothing, nullptr);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    is_waiting_for_pool = 0;
    fake_ms += us / 1000;
    return 0;
}
