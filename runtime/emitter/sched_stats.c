#include "sched_stats.h"

#include "clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_READ_ATTEMPTS = 4,
    MAX_READ_DURATION_NS = 200000,
    NEW_THREAD_CPU_LIMIT_NS = 2000000,
    BACKGROUND_READ_INTERVAL_NS = 10000000,
};

#define THREADS_DIRECTORY "/proc/self/task"

struct schedstat {
    __u64 cpu_ns;
    __u64 runnable_ns;
    __u64 timeslice_count;
};

static struct schedstat read_schedstat(int directory_fd, const char *thread_path)
{
    struct schedstat stat = {};
    char path[NAME_MAX + sizeof "/schedstat"];
    char text[80] = "";
    snprintf(path, sizeof path, "%s/schedstat", thread_path);
    int fd = directory_fd == -1 ? -1 : openat(directory_fd, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return stat;
    if (read(fd, text, sizeof text - 1) > 0)
        sscanf(text, "%llu %llu %llu", &stat.cpu_ns, &stat.runnable_ns, &stat.timeslice_count);
    close(fd);
    return stat;
}

typedef uint64_t (*thread_metric)(struct sched_stats_reader *reader, uint64_t index,
                                  struct schedstat stat);

/* Returns the maximum of `metric` over the threads in [first, end), counted from the oldest. */
static uint64_t compute_max_over_threads(struct sched_stats_reader *reader, uint64_t first,
                                         uint64_t end, thread_metric metric)
{
    DIR *directory = opendir(THREADS_DIRECTORY);
    uint64_t max_ns = 0;
    uint64_t index = 0;
    if (!directory)
        return 0;
    for (const struct dirent *entry; index < end && (entry = readdir(directory));) {
        if (entry->d_name[0] == '.' || index++ < first)
            continue;
        uint64_t value_ns =
            metric(reader, index - 1 - first, read_schedstat(dirfd(directory), entry->d_name));
        max_ns = value_ns > max_ns ? value_ns : max_ns;
    }
    closedir(directory);
    return max_ns;
}

/* Exact for a thread that has only just started; otherwise the mean delay per timeslice. */
static uint64_t estimate_start_delay(struct sched_stats_reader *reader, uint64_t index,
                                     struct schedstat stat)
{
    return stat.runnable_ns / (stat.cpu_ns > NEW_THREAD_CPU_LIMIT_NS && stat.timeslice_count
                                   ? stat.timeslice_count
                                   : 1);
}

/* The creator of a thread may sleep until it has run: a loop's first job waits for the pool. */
static void account_for_new_threads(struct sched_stats_reader *reader)
{
    struct stat directory;
    if (stat(THREADS_DIRECTORY, &directory) != 0)
        return;
    uint64_t thread_count = directory.st_nlink - 2;
    if (reader->thread_count && thread_count > reader->thread_count)
        reader->background_runnable_ns += compute_max_over_threads(
            reader, reader->thread_count, thread_count, estimate_start_delay);
    reader->thread_count = thread_count;
}

static uint64_t update_background_runnable_time(struct sched_stats_reader *reader, uint64_t index,
                                                struct schedstat stat)
{
    uint64_t before_ns = reader->last_runnable_ns[index];
    reader->last_runnable_ns[index] = stat.runnable_ns;
    return stat.runnable_ns > before_ns ? stat.runnable_ns - before_ns : 0;
}

static void account_for_background_threads(struct sched_stats_reader *reader, uint64_t now_ns)
{
    if (!reader->has_background_threads ||
        now_ns - reader->background_read_ns < BACKGROUND_READ_INTERVAL_NS)
        return;
    uint64_t runnable_ns = compute_max_over_threads(reader, 1, 1 + MAX_BACKGROUND_THREADS,
                                                    update_background_runnable_time);
    reader->background_runnable_ns += reader->is_in_explicit_sleep ? 0 : runnable_ns;
    reader->background_read_ns = now_ns;
}

static struct sched_stats read_thread_stats(const struct sched_stats_reader *reader)
{
    struct timespec cpu = {};
    struct rusage counts = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    getrusage(RUSAGE_THREAD, &counts);
    return (struct sched_stats){cpu.tv_sec * 1000000000ULL + cpu.tv_nsec,
                                read_schedstat(AT_FDCWD, "/proc/thread-self").runnable_ns,
                                .background_runnable_ns = reader->background_runnable_ns,
                                .sleep_count = counts.ru_nvcsw};
}

/* Reading the CPU time often ends the thread's timeslice, so retry if the read was preempted. */
__u64 ls__sched_stats_read(struct sched_stats_reader *reader, struct sched_stats *stats)
{
    int saved_errno = errno;
    account_for_new_threads(reader);
    account_for_background_threads(reader, ls__get_time_ns());
    uint64_t now_ns = ls__get_time_ns();
    uint64_t start_ns = 0;
    for (int i = 0; i < MAX_READ_ATTEMPTS && now_ns - start_ns > MAX_READ_DURATION_NS; i++) {
        start_ns = now_ns;
        *stats = read_thread_stats(reader);
        now_ns = ls__get_time_ns();
    }
    errno = saved_errno;
    return now_ns;
}
