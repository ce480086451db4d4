#include "batch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel selects the TSC as its clocksource only if it is stable and equal on all CPUs. */
static bool is_tsc_clocksource(void)
{
    char name[8];
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_tsc = read(fd, name, sizeof name) == 4 && memcmp(name, "tsc\n", 4) == 0;
    close(fd);
    return is_tsc;
}

/* Growing a file past this limit raises SIGXFSZ, which would terminate the program. */
static bool fits_file_size_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

/* libuv has no API for the size, so this applies its documented rule. */
static uint32_t get_thread_pool_size(void)
{
    const char *size_text = getenv("UV_THREADPOOL_SIZE");
    unsigned long size = size_text ? strtoul(size_text, nullptr, 10) : 4;
    return size < 1 ? 1 : size > 1024 ? 1024 : (uint32_t)size;
}

static void init_header(struct batch_header *header, const struct batch_settings *settings,
                        uint64_t inode)
{
    header->clock = is_tsc_clocksource() ? BATCH_CLOCK_CYCLES : BATCH_CLOCK_MONOTONIC;
    header->tid = gettid();
    header->inode = inode;
    header->registration = settings->registration;
    header->registration.poll_count_address =
        settings->counts_polls ? (uintptr_t)&header->poll_count : 0;
    header->worker_count = get_thread_pool_size();
    header->flags = settings->counts_polls ? BATCH_COUNTS_POLLS : 0;
    header->flags |= settings->omits_microtasks ? BATCH_OMITS_MICROTASKS : 0;
    header->flags |= settings->repeats_timers ? BATCH_REPEATS_TIMERS : 0;
    header->agent_id = settings->agent_id;
    __atomic_store_n(&header->version, BATCH_VERSION, __ATOMIC_RELEASE);
}

static struct batch *map_batch(int fd, const struct batch_settings *settings)
{
    struct stat file;
    size_t size = sizeof(struct batch) + settings->script_area_size;
    if (!fits_file_size_limit(size) || ftruncate(fd, (off_t)size) != 0 || fstat(fd, &file) != 0)
        return nullptr;
    struct batch *batch = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (batch == MAP_FAILED)
        return nullptr;
    madvise(batch, size, MADV_DONTFORK);
    if (settings->script_area_size) /* a core dump would allocate all of its pages */
        madvise(batch, size, MADV_DONTDUMP);
    init_header(&batch->header, settings, file.st_ino);
    return batch;
}

struct batch *ls__batch_file_open(struct batch_settings *settings,
                                  struct socket_transport *transport)
{
    int saved_errno = errno;
    struct batch *batch = nullptr;
    int fd = memfd_create(BATCH_FILE_NAME, MFD_CLOEXEC);
    if (fd >= 0) {
        batch = map_batch(fd, settings);
        if (!batch && settings->script_area_size) {
            settings->script_area_size = 0;
            batch = map_batch(fd, settings);
        }
        if (batch)
            ls__socket_transport_register_batch(transport, fd);
        close(fd);
    }
    errno = saved_errno;
    return batch;
}

void ls__batch_file_close(struct batch *batch, const struct batch_settings *settings)
{
    munmap(batch, sizeof *batch + settings->script_area_size);
}
