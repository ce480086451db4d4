/* Helpers for the programs with injected stalls. Each takes the name of a case as its argument. */
#pragma once

#include <arpa/inet.h>
#include <loopscope/loop.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL
#define NOINLINE __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

struct fixture_case {
    const char *name;
    ls_callback callback;
};

static inline long long read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static inline long long get_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* A macro, so that the time is spent on the caller's own line. */
#define SPIN_US(us)                                                                                \
    for (long long spin_end_ns = get_now_ns() + (us) * 1000LL; get_now_ns() < spin_end_ns;)        \
        for (volatile int spin_step = 0; spin_step < 2000; spin_step++)
#define SPIN_MS(ms) SPIN_US((ms) * 1000) continue

/* SCHED_FIFO keeps other threads from preempting the loop, even for one time slice. */
static inline void raise_priority(void)
{
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1});
}

static inline void report_value(const char *name, long long value)
{
    printf("%s %lld\n", name, value);
}

static inline void print_pid(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
}

static inline pthread_t start_thread(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, body, nullptr) == 0);
    return thread;
}

static inline struct sockaddr_in get_loopback_address(int port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

static inline int listen_on_loopback(int *port)
{
    struct sockaddr_in address = get_loopback_address(0);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(fd >= 0);
    CHECK(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 16) == 0 &&
          getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    *port = ntohs(address.sin_port);
    return fd;
}

static inline int connect_to_loopback(int port)
{
    struct sockaddr_in address = get_loopback_address(port);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(fd >= 0);
    CHECK(connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

/* `cases` ends with an empty entry. The alarm ends the program if its test has failed. */
static inline ls_callback find_case(const struct fixture_case *cases, int argc, char **argv)
{
    while (cases->name && (argc < 2 || strcmp(cases->name, argv[1]) != 0))
        cases++;
    CHECK(cases->name);
    alarm(20);
    return cases->callback;
}

static inline ls_callback prepare_case(const struct fixture_case *cases, int argc, char **argv)
{
    raise_priority();
    return find_case(cases, argc, argv);
}
