/* untraced_process KIND COUNT: repeats arithmetic, a system call or a context switch. */
#include "workload.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_arithmetic(uint64_t count)
{
    uint64_t state = 1;
    for (uint64_t i = 0; i < 1000 * count; i++) {
        state = state * 6364136223846793005U + 1;
        __asm__ __volatile__("" : "+r"(state));
    }
}

static void make_system_calls(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        getppid();
}

static void switch_to_child(uint64_t count)
{
    int request_pipe[2];
    int reply_pipe[2];
    char byte = 0;
    if (pipe(request_pipe) != 0 || pipe(reply_pipe) != 0)
        err(1, "pipe");
    if (fork() == 0) {
        close(request_pipe[1]);
        while (read(request_pipe[0], &byte, 1) == 1 && write(reply_pipe[1], &byte, 1) == 1)
            ;
        _exit(0);
    }
    close(reply_pipe[1]);
    for (uint64_t i = 0; i < count; i++)
        if (write(request_pipe[1], &byte, 1) != 1 || read(reply_pipe[0], &byte, 1) != 1)
            errx(1, "the child did not reply");
    close(request_pipe[1]);
    wait(NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(1, "usage: untraced_process compute|syscalls|switches COUNT");
    uint64_t count = parse_count(argv[2], UINT32_MAX);
    uint64_t started_ns = read_clock_ns(CLOCK_MONOTONIC);
    if (strcmp(argv[1], "compute") == 0)
        run_arithmetic(count);
    else if (strcmp(argv[1], "syscalls") == 0)
        make_system_calls(count);
    else
        switch_to_child(count);
    printf("{\"count\": %" PRIu64 ", \"elapsed_ns\": %" PRIu64 "}\n", count,
           read_clock_ns(CLOCK_MONOTONIC) - started_ns);
    return 0;
}
