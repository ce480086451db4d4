/* Attaches an eBPF program to one instruction in one process. */
#pragma once

#include "tracer/os/probe_site.h"

#include <bpf/libbpf.h>
#include <stdint.h>

/* The same program, once for each kind of link. */
struct uprobe_programs {
    struct bpf_program *by_multi_link;
    struct bpf_program *by_perf_event;
};

struct uprobe;

/* Without multi-uprobe links, all uprobes on the machine attach and detach serially. */
bool uprobe_has_multi_links(void);

/* Call before the programs are loaded. */
void uprobe_select_program(struct uprobe_programs programs);

/* Call after they are loaded. Some kernels require CAP_SYS_ADMIN for perf event uprobes. */
bool uprobe_is_permitted(struct uprobe_programs programs);

/* Returns NULL, with errno, on failure. */
struct uprobe *uprobe_attach(struct uprobe_programs programs, pid_t pid, int fd,
                             struct probe_site site);

/* Returns immediately: a detach takes about 100 ms, so it runs on a background thread. */
void uprobe_detach(struct uprobe *uprobe);
void uprobe_wait_until_detached(void);

/*
 * Detaches `uprobe`, whose process has exited. After uprobe_enable_fast_exit(), the most recently
 * retired uprobes are closed by a child process, which the tracer does not wait for.
 */
void uprobe_retire(struct uprobe *uprobe);
void uprobe_enable_fast_exit(void);
