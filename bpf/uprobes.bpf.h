/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Uprobes for events that make no system call: phases, thread pool jobs and wakeups. */
#pragma once

#include "bpf/stalls.bpf.h"

enum {
    JOB_STACK_INTERVAL_NS = 5000000,
    MAX_JOB_STACK_BURST = 64,
};

/* Adds the submitter's stack, which names the job. Returns false if nothing was submitted. */
static bool submit_uprobe_event_with_stack(struct loop_thread *thread,
                                           const struct uprobe_event *event)
{
    struct task_struct *task = bpf_get_current_task_btf();
    __u64 now_ns = event->message.time_ns;
    __u64 earliest_ns = now_ns - (__u64)MAX_JOB_STACK_BURST * JOB_STACK_INTERVAL_NS;
    if (thread->next_job_stack_ns > now_ns || !ring_has_capacity())
        return false;
    struct uprobe_event_with_stack *record = bpf_ringbuf_reserve(&ring, sizeof *record, 0);
    if (!record)
        return false;
    thread->next_job_stack_ns =
        (thread->next_job_stack_ns > earliest_ns ? thread->next_job_stack_ns : earliest_ns) +
        JOB_STACK_INTERVAL_NS;
    record->event = *event;
    record->event.message.kind = MESSAGE_UPROBE_WITH_STACK;
    copy_registers(&record->stack, task);
    copy_stack(&record->stack, thread->registration.stack_top);
    capture_language_frames(thread, &record->stack, STACK_OF_JOB);
    bpf_ringbuf_submit(record, BPF_RB_FORCE_WAKEUP); /* symbolization needs a live process */
    return true;
}

static __always_inline void submit_uprobe_event(enum uprobe_kind kind, struct pt_regs *registers)
{
    struct uprobe_event event = {.kind = kind};
    struct loop_thread *thread = find_thread((__u32)bpf_get_current_pid_tgid());
    /* A loop thread runs the same work function for a synchronous call, which is not a job. */
    if (thread ? uprobe_starts_job(kind) : !uprobe_starts_job(kind) && !uprobe_wakes_loop(kind))
        return;
    if (!thread && !init_message(&event.message, MESSAGE_UPROBE))
        return;
    read_uprobe_arguments(&event, registers);
    if (thread) {
        event.message = thread->off_cpu.message;
        event.message.kind = MESSAGE_UPROBE;
        event.message.time_ns = bpf_ktime_get_ns();
    }
    if (!thread || !uprobe_submits_job(kind) || !submit_uprobe_event_with_stack(thread, &event))
        submit_bulk_message(&event, sizeof event);
}
