/* One perf event for each CPU: a per-thread event would be reprogrammed at each context switch. */
#include "sampler.h"

#include "bpf/messages.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static void destroy_link(void *link)
{
    bpf_link__destroy(link);
}

GPtrArray *samplers_start(const struct bpf_program *program)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = SAMPLE_PERIOD_NS,
        .disabled = 1,
        .exclude_idle = 1,
    };
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(destroy_link);
    for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &attributes, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0 && errno == ENODEV) /* it is offline */
            continue;
        struct bpf_link *link = fd < 0 ? nullptr : bpf_program__attach_perf_event(program, fd);
        if (!link)
            return nullptr;
        g_ptr_array_add(links, link);
    }
    return g_steal_pointer(&links);
}
