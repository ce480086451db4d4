/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The eBPF programs, as one object. They only filter, timestamp and submit events. */
#include "bpf/process_tree.bpf.h"
#include "bpf/sockets.bpf.h"
#include "bpf/stalls.bpf.h"
#include "bpf/tcp.bpf.h"
#include "bpf/uprobes.bpf.h"
#include "language_hooks.bpf.h"
#include "targets/libuv/arguments.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

static __always_inline int dispatch_uprobe(struct pt_regs *registers)
{
    enum uprobe_kind kind = bpf_get_attach_cookie(registers);
    if (kind == UPROBE_BATCH)
        submit_batch(registers);
    else if (kind == UPROBE_POLL || kind == UPROBE_ACCEPT)
        record_probed_call(kind == UPROBE_POLL, (int)PT_REGS_PARM1(registers));
    else
        submit_uprobe_event(kind, registers);
    return 0;
}

/* A program is loaded for one kind of link, and older kernels have only the second kind. */
SEC("uprobe")
int on_uprobe_by_multi_link(struct pt_regs *registers)
{
    return dispatch_uprobe(registers);
}

SEC("uprobe")
int on_uprobe_by_perf_event(struct pt_regs *registers)
{
    return dispatch_uprobe(registers);
}
