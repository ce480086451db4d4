/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Traces a process tree, answers its attach requests, and copies its batches to the ring buffer. */
#pragma once

#include "bpf/polls.bpf.h"

__u64 untraced_process_count;

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 1024);
    __type(key, __u32);   /* tid */
    __type(value, __u32); /* the last request_id that the tracer has acknowledged */
} acknowledged_requests SEC(".maps");

SEC("tp_btf/sched_process_fork")
int BPF_PROG(on_fork, struct task_struct *parent, struct task_struct *child)
{
    const __u8 *state = child->group_leader == child ? find_traced_process(parent) : nullptr;
    if (!state)
        return 0;
    __u32 pid = get_namespace_tid(child);
    if (bpf_map_update_elem(&traced_processes, &pid, &(__u8){*state}, BPF_ANY) != 0)
        __sync_fetch_and_add(&untraced_process_count, 1);
    else if (find_unclassified_entry(parent))
        add_unclassified_process(child->tgid);
    return 0;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task, int old_kernel_tid)
{
    struct message message;
    unregister_thread(old_kernel_tid);
    if (!init_message(&message, MESSAGE_EXEC))
        return 0;
    submit_urgent_message(&message);
    add_unclassified_process(task->tgid);
    return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(on_exit, struct task_struct *task)
{
    struct message message;
    unregister_thread(task->pid);
    if (!init_message(&message, MESSAGE_THREAD_EXIT))
        return 0;
    if (task->signal->live.counter == 0) {
        message.kind = MESSAGE_PROCESS_EXIT;
        message.parent_pid = get_traced_pid(task->real_parent);
        bpf_map_delete_elem(&traced_processes, &message.pid);
        remove_unclassified_process(task->tgid);
    }
    submit_urgent_message(&message);
    return 0;
}

SEC("tp_btf/sched_process_wait")
int BPF_PROG(on_wait, struct pid *awaited)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct message message;
    struct attach_request request;
    if (awaited != task->thread_pid || !init_message(&message, MESSAGE_ATTACH_REQUEST) ||
        bpf_probe_read_user(&request, sizeof request,
                            (void *)PT_REGS_PARM3(get_user_registers(task))) != 0 ||
        (request.magic != ATTACH_REQUEST_MAGIC && request.magic != LAST_ATTACH_REQUEST_MAGIC))
        return 0;
    if (request.registration.poll_count_address)
        remove_unclassified_process(task->tgid);
    __u32 *acknowledged_id = bpf_map_lookup_elem(&acknowledged_requests, &message.tid);
    message.request_id = request.request_id;
    if (acknowledged_id && *acknowledged_id == message.request_id) {
        register_thread(task, &request.registration);
        return 0;
    }
    if (request.magic == LAST_ATTACH_REQUEST_MAGIC) { /* it may end before the attach */
        count_drop();
        register_thread(task, &request.registration);
        return 0;
    }
    if (ring_has_capacity()) /* otherwise the loop retries the request */
        submit_urgent_message(&message);
    bpf_send_signal_thread(ATTACH_PENDING_SIGNAL);
    return 0;
}

static __always_inline void submit_batch(struct pt_regs *registers)
{
    const struct batch *batch = (void *)PT_REGS_PARM1(registers);
    struct message message;
    if (!init_message(&message, MESSAGE_BATCH))
        return;
    if (read_user_value((__u64)&batch->header.is_last, sizeof batch->header.is_last))
        unregister_thread((__u32)bpf_get_current_pid_tgid());
    struct batch_message *record =
        ring_has_capacity() ? bpf_ringbuf_reserve(&ring, sizeof *record, 0) : nullptr;
    if (!record)
        return;
    record->message = message;
    if (bpf_probe_read_user(&record->batch, sizeof *batch, batch) == 0)
        bpf_ringbuf_submit(record, get_wakeup_flag(sizeof *record));
    else
        bpf_ringbuf_discard(record, BPF_RB_NO_WAKEUP);
}
