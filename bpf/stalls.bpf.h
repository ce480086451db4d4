/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Records a loop thread during a stall: its on-CPU stacks and its off-CPU intervals.
 *
 * libloopscope needs no probe on its polls, because it counts them. A thread is stalled while that
 * count is constant and it is not asleep on its own epoll descriptor. A loop that does not stall
 * submits nothing from here.
 */
#pragma once

#include "bpf/polls.bpf.h"
#include "bpf/target_hooks.bpf.h"

enum {
    MIN_BUSY_NS = 1500000,
    MIN_OFF_CPU_NS = 1000000,
    SLEEP_STACK_INTERVAL_NS = 1000000, /* of short sleeps */
    MIN_STEAL_GAP_NS = 5000000, /* exceeds a scheduler tick, for which sampling may be throttled */
    CODE_SCAN_INTERVAL_NS = 20000000,
};

/* The loops that started before the attach: the input of register_running_loops(). */
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_LOOP_THREADS);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, __u32); /* tid */
    __type(value, struct loop_registration);
} running_loops SEC(".maps");

static void copy_registers(struct stack_copy *stack, struct task_struct *task)
{
    static_assert(sizeof(user_registers) <= sizeof stack->registers, "room for the registers");
    bpf_probe_read_kernel(stack->registers, sizeof(user_registers), get_user_registers(task));
    stack->address = PT_REGS_SP(get_user_registers(task)) & -(__u64)STACK_PAGE_BYTES;
    stack->size = stack->is_current = 0;
}

/* Page by page, because a large buffer on the stack may have pages that were never touched. */
GLOBAL int copy_stack(struct stack_copy *stack, __u64 top)
{
    if (!stack)
        return 0;
    __u64 address = stack->address;
    for (__u32 page = 0; page < STACK_PAGES; page++) {
        __u32 offset = page * STACK_PAGE_BYTES;
        if (address + offset > top && address <= top)
            break;
        bpf_probe_read_user(&stack->bytes[offset], STACK_PAGE_BYTES, (void *)address + offset);
        stack->size = offset + STACK_PAGE_BYTES;
    }
    return 0;
}

/* `thread` must be the current thread. */
static void update_poll_count(struct loop_thread *thread, __u64 now_ns)
{
    __u64 poll_count = thread->registration.poll_count_address
                           ? read_user_value(thread->registration.poll_count_address, 8)
                           : 0;
    if (poll_count != thread->poll_count) {
        thread->poll_count = poll_count;
        thread->busy_since_ns = now_ns;
        thread->has_reported = false;
    }
}

/*
 * The tracer must scan the code of a stack while it is still mapped. Replacing one library by
 * another may leave exec_vm unchanged, but always causes a page fault.
 */
static void submit_new_code(struct loop_thread *thread, struct task_struct *task, __u64 now_ns)
{
    if (task->mm->exec_vm == thread->code_pages &&
        (task->min_flt == thread->page_faults ||
         now_ns - thread->new_code_ns < CODE_SCAN_INTERVAL_NS))
        return;
    struct message message = thread->off_cpu.message;
    message.kind = MESSAGE_NEW_CODE;
    thread->code_pages = task->mm->exec_vm;
    thread->page_faults = task->min_flt;
    thread->new_code_ns = message.time_ns = now_ns;
    submit_urgent_message(&message);
}

/* A late sample with no context switch means that the hypervisor descheduled this virtual CPU. */
static void submit_steal_time(struct loop_thread *thread, __u64 now_ns)
{
    __u64 last_on_cpu_ns = thread->last_on_cpu_ns;
    thread->last_on_cpu_ns = now_ns;
    if (!last_on_cpu_ns || now_ns - last_on_cpu_ns < MIN_STEAL_GAP_NS)
        return;
    struct off_cpu_message interval = {thread->off_cpu.message, last_on_cpu_ns + SAMPLE_PERIOD_NS,
                                       .kind = SWITCH_OUT_PREEMPTED};
    interval.message.time_ns = now_ns;
    submit_message(&interval, sizeof interval);
}

SEC("perf_event")
int on_clock(void *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct loop_thread *thread = find_thread(task->pid);
    if (thread ? needs_syscall_hook(thread) : is_unclassified_process(task))
        request_syscall_hook();
    if (!thread)
        return 0;
    __u64 now_ns = bpf_ktime_get_ns();
    thread->off_cpu.switched_out_ns = 0; /* register_running_loops() may race with its wakeup */
    submit_steal_time(thread, now_ns);
    update_poll_count(thread, now_ns);
    if (now_ns - thread->busy_since_ns < MIN_BUSY_NS || end_loop_if_closed(thread, task))
        return 0;
    submit_new_code(thread, task, now_ns);
    struct sample_message *sample =
        ring_has_capacity() ? bpf_ringbuf_reserve(&ring, sizeof *sample, 0) : nullptr;
    if (!sample) {
        count_drop();
        return 0;
    }
    sample->message = thread->off_cpu.message;
    sample->message.kind = MESSAGE_SAMPLE;
    sample->message.time_ns = now_ns;
    copy_registers(&sample->stack, task);
    copy_stack(&sample->stack, thread->registration.stack_top);
    bool has_new_frames = capture_language_frames(thread, &sample->stack, STACK_OF_SAMPLE);
    bpf_ringbuf_submit(sample,
                       has_new_frames ? BPF_RB_FORCE_WAKEUP : get_wakeup_flag(sizeof *sample));
    thread->has_reported = true;
    return 0;
}

static __always_inline bool is_throttled(struct task_struct *task)
{
    return bpf_core_field_exists(struct cfs_rq, throttle_count) && task->se.cfs_rq->throttle_count;
}

static __always_inline struct loop_thread *find_loop_asleep_in_poll(struct loop_thread *thread,
                                                                    struct task_struct *task)
{
    if (!(task->__state & TASK_INTERRUPTIBLE) ||
        get_wait_target_kind(get_current_syscall(task)) != WAIT_TARGET_EPOLL)
        return nullptr;
    return find_polling_loop(thread, task, (int)get_first_argument(task));
}

static enum switch_out_kind classify_switch_out(struct loop_thread *thread,
                                                struct task_struct *task, bool was_preempted)
{
    if (was_preempted || task->__state == 0)
        return SWITCH_OUT_PREEMPTED;
    if ((task->__state & (TASK_STOPPED_OR_TRACED | TASK_FROZEN)) ||
        (task->jobctl & JOBCTL_TRAP_FREEZE))
        return SWITCH_OUT_STOPPED;
    return find_loop_asleep_in_poll(thread, task) ? SWITCH_OUT_POLLING : SWITCH_OUT_ASLEEP;
}

static __always_inline __u64 get_sleep_message_size(const struct sleep_message *sleep_message)
{
    return offsetof(struct sleep_message, stack.bytes) + sleep_message->stack.size;
}

/* The caller computes `wakeup_flag`: that arithmetic makes Linux 6.12 lose the bounds of `size`. */
static __always_inline bool output_sleep_message(struct sleep_message *sleep_message,
                                                 __u64 wakeup_flag)
{
    __u64 size = get_sleep_message_size(sleep_message);
    return IS_BELOW(size, sizeof *sleep_message + 1) &&
           bpf_ringbuf_output(&ring, sleep_message, size, wakeup_flag) == 0;
}

/* MESSAGE_SLEEP is submitted when the sleep ends, and a script may exit immediately afterwards. */
static void submit_new_functions(const struct loop_thread *thread,
                                 struct sleep_message *sleep_message)
{
    sleep_message->off_cpu.message = thread->off_cpu.message;
    sleep_message->off_cpu.message.kind = MESSAGE_NEW_FUNCTIONS;
    if (ring_has_capacity())
        output_sleep_message(sleep_message, BPF_RB_FORCE_WAKEUP);
}

static void fill_sleep_buffer(struct loop_thread *thread, struct task_struct *task, bool is_running)
{
    acquire_sleep_buffer(thread);
    struct sleep_message *sleep_message = get_sleep_buffer(thread);
    if (!sleep_message)
        return;
    read_wait_target(&sleep_message->target, task, is_running);
    copy_registers(&sleep_message->stack, task);
    if (!is_running)
        return;
    copy_stack(&sleep_message->stack, thread->registration.stack_top);
    if (capture_language_frames(thread, &sleep_message->stack, STACK_OF_SLEEP))
        submit_new_functions(thread, sleep_message);
}

static __always_inline void record_switch_out(struct loop_thread *thread, struct task_struct *task,
                                              bool was_preempted, bool is_running)
{
    struct off_cpu_message *interval = &thread->off_cpu;
    __u64 now_ns = bpf_ktime_get_ns();
    if (is_running)
        submit_steal_time(thread, now_ns);
    interval->kind = classify_switch_out(thread, task, was_preempted);
    if (interval->kind == SWITCH_OUT_ASLEEP && end_loop_if_closed(thread, task))
        return;
    if (interval->kind == SWITCH_OUT_POLLING) {
        if (is_running && needs_syscall_hook(thread))
            request_syscall_hook();
    } else {
        interval->was_throttled = interval->kind == SWITCH_OUT_PREEMPTED && is_throttled(task);
        interval->syscall = get_current_syscall(task);
        interval->first_argument = get_first_argument(task);
        interval->waker_tid = 0;
        if (is_running)
            update_poll_count(thread, now_ns);
    }
    if (interval->kind == SWITCH_OUT_ASLEEP && is_running)
        submit_new_code(thread, task, now_ns);
    if (interval->kind == SWITCH_OUT_ASLEEP)
        fill_sleep_buffer(thread, task, is_running);
    interval->switched_out_ns = now_ns;
}

static void submit_sleep(struct loop_thread *thread, struct sleep_message *sleep_message,
                         __u64 now_ns)
{
    bool should_include_stack =
        now_ns - thread->last_stack_ns >= SLEEP_STACK_INTERVAL_NS && ring_has_capacity();
    if (should_include_stack)
        thread->last_stack_ns = now_ns;
    else
        sleep_message->stack.size = 0;
    sleep_message->off_cpu = thread->off_cpu;
    sleep_message->off_cpu.message.kind = MESSAGE_SLEEP;
    if (!output_sleep_message(sleep_message,
                              get_wakeup_flag(get_sleep_message_size(sleep_message))))
        count_drop();
}

static bool should_submit_off_cpu(const struct loop_thread *thread, __u64 now_ns)
{
    const struct off_cpu_message *interval = &thread->off_cpu;
    if (interval->kind == SWITCH_OUT_POLLING)
        return thread->has_reported ||
               (interval->woken_ns && now_ns - interval->woken_ns >= MIN_OFF_CPU_NS);
    return now_ns - interval->switched_out_ns >= MIN_OFF_CPU_NS ||
           interval->switched_out_ns - thread->busy_since_ns >= MIN_BUSY_NS;
}

static void record_switch_in(struct loop_thread *thread)
{
    struct off_cpu_message *interval = &thread->off_cpu;
    __u64 now_ns = bpf_ktime_get_ns();
    if (interval->switched_out_ns && should_submit_off_cpu(thread, now_ns)) {
        struct sleep_message *sleep_message =
            interval->kind == SWITCH_OUT_ASLEEP ? get_sleep_buffer(thread) : nullptr;
        interval->message.time_ns = now_ns;
        if (sleep_message)
            submit_sleep(thread, sleep_message, now_ns);
        else
            submit_message(interval, sizeof *interval);
        thread->has_reported |= interval->kind == SWITCH_OUT_ASLEEP;
    }
    if (interval->kind == SWITCH_OUT_POLLING) {
        if (interval->switched_out_ns && !thread->registration.poll_count_address)
            submit_poll(thread, interval->switched_out_ns, now_ns);
        thread->busy_since_ns = now_ns;
        thread->has_reported = false;
    }
    interval->switched_out_ns = interval->woken_ns = interval->was_throttled = 0;
    thread->last_on_cpu_ns = now_ns;
    release_sleep_buffer(thread);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool was_preempted, struct task_struct *previous, struct task_struct *next)
{
    struct loop_thread *thread = find_thread(previous->pid);
    if (!thread && find_unclassified_entry(previous))
        thread = find_loop_asleep_in_poll(nullptr, previous);
    if (thread)
        record_switch_out(thread, previous, was_preempted, true);
    thread = find_thread(next->pid);
    if (thread)
        record_switch_in(thread);
    else if (is_unclassified_process(next))
        request_syscall_hook();
    return 0;
}

/* In an interrupt, the current task is unrelated; the tracer detects that from waker_syscall. */
static void record_waker(struct off_cpu_message *interval)
{
    struct task_struct *waker = bpf_get_current_task_btf();
    bool is_exiting = waker->flags & PF_EXITING; /* it has already left traced_processes */
    if (!get_traced_pid(waker) && !(is_exiting && get_traced_pid(waker->real_parent)))
        return;
    interval->waker_tid = get_namespace_tid(waker);
    interval->waker_syscall = get_current_syscall(waker);
    interval->waker_was_exiting = is_exiting;
    bpf_get_current_comm(interval->waker_name, sizeof interval->waker_name);
}

/* This can fire just before the switch that it ends, so it does not test `switched_out_ns`. */
SEC("tp_btf/sched_waking")
int BPF_PROG(on_waking, struct task_struct *task)
{
    struct loop_thread *thread = find_thread(task->pid);
    if (!thread)
        return 0;
    thread->off_cpu.woken_ns = bpf_ktime_get_ns();
    thread->off_cpu.was_throttled = is_throttled(task);
    if (thread->off_cpu.kind == SWITCH_OUT_ASLEEP)
        record_waker(&thread->off_cpu);
    return 0;
}

SEC("iter/task")
int register_running_loops(struct bpf_iter__task *context)
{
    struct task_struct *task = context->task;
    if (!task)
        return 0;
    const __u8 *state = find_traced_process(task);
    if (!state || (task->flags & PF_EXITING) || find_thread(task->pid))
        return 0;
    __u32 tid = get_namespace_tid(task);
    struct loop_registration *registration = bpf_map_lookup_elem(&running_loops, &tid);
    struct loop_thread *thread = nullptr;
    if (*state == TRACED_PROCESS_UNSCANNED)
        add_unclassified_process(task->tgid);
    if (registration && (thread = register_thread(task, registration)) &&
        registration->is_provisional)
        submit_loop_message(thread, MESSAGE_NEW_LOOP);
    if (!registration)
        thread = find_loop_asleep_in_poll(nullptr, task);
    if (thread && task->__state != 0 && !thread->off_cpu.switched_out_ns)
        record_switch_out(thread, task, false, false);
    return 0;
}
