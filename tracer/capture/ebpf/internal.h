/* What the files of the eBPF backend share. */
#pragma once

#include "ebpf_backend.h"
#include "uprobe.h"

#include <loopscope.skel.h>

struct ebpf_backend {
    struct capture_backend base;
    struct loopscope_bpf *bpf;
    struct ring_buffer *ring;
    GPtrArray *samplers;
    struct bpf_link *syscall_hook;
    struct bpf_link *read_hook;
    int64_t clock_offset_ns; /* from the kernel's clock to the tracer's */
    int64_t remaining_drain_bytes;
};

static inline struct loopscope_bpf *get_skeleton(const struct capture_backend *backend)
{
    return ((const struct ebpf_backend *)backend)->bpf;
}

static inline struct uprobe_programs get_uprobe_programs(const struct loopscope_bpf *bpf)
{
    return (struct uprobe_programs){bpf->progs.on_uprobe_by_multi_link,
                                    bpf->progs.on_uprobe_by_perf_event};
}

/* loader.c. Sets `bpf`, `samplers` and `base.features`, also in part on failure. */
[[nodiscard]] bool ebpf_load_programs(struct ebpf_backend *backend, enum session_mode mode,
                                      GError **error);

/* messages.c */
[[nodiscard]] bool ebpf_open_ring(struct ebpf_backend *backend, GError **error);
void ebpf_drain_events(struct capture_backend *base);

/* threads.c */
void ebpf_add_running_loop(struct capture_backend *backend, pid_t pid, pid_t tid,
                           const struct loop_registration *registration);
[[nodiscard]] bool ebpf_register_running_loops(struct capture_backend *backend, GError **error);

/*
 * Calls on_message() for each off-CPU interval in progress, with a time_ns of 0. The stack of a
 * sleep that began before the attach is read from the process.
 */
void ebpf_report_off_cpu_threads(struct capture_backend *backend);
