/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Loops that do not link libloopscope: any thread that waits on epoll.
 *
 * sched_switch reports each poll that sleeps. The other polls, and accepts, are detected in one of
 * two ways. A sys_exit hook works for any program, but slows every system call on the machine. So
 * once a loop is found, the tracer attaches uprobes to libc in that process, and keeps the hook
 * only while a loop bypasses libc or an unclassified process is running: a traced process that has
 * shown neither libloopscope nor a probed loop.
 */
#pragma once

#include "bpf/threads.bpf.h"
#include "bpf/wait_target.bpf.h"

enum {
    FRAMES_ABOVE_POLL_BYTES = 40 << 10, /* libuv keeps 20 KB of buffers between it and the loop */
};

__u32 unclassified_filter[FILTER_SIZE];
struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_TRACED_PROCESSES);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, __u32);  /* the pid in the initial PID namespace */
    __type(value, __u8); /* whether it has hit a uprobe, which classifies it */
} unclassified_processes SEC(".maps");

__u64 unclassified_last_run_ns;
__u32 syscalls_are_hooked; /* or the hook is requested; the tracer clears it */

/* Returns NULL unless the process of `task` is traced and does not use libloopscope. */
static __always_inline __u8 *find_unclassified_entry(const struct task_struct *task)
{
    __u32 kernel_pid = task->tgid;
    return unclassified_filter[kernel_pid % FILTER_SIZE]
               ? bpf_map_lookup_elem(&unclassified_processes, &kernel_pid)
               : nullptr;
}

static __always_inline bool is_unclassified_process(const struct task_struct *task)
{
    const __u8 *is_probed = find_unclassified_entry(task);
    return is_probed && !*is_probed;
}

static __always_inline bool needs_syscall_hook(const struct loop_thread *thread)
{
    return !thread->registration.poll_count_address && !thread->is_probed;
}

static void request_syscall_hook(void)
{
    unclassified_last_run_ns = bpf_ktime_get_ns();
    if (!syscalls_are_hooked) {
        syscalls_are_hooked = true;
        submit_urgent_message(&(struct message){MESSAGE_UNCLASSIFIED_PROCESS});
    }
}

static void add_unclassified_process(__u32 kernel_pid)
{
    if (bpf_map_update_elem(&unclassified_processes, &kernel_pid, &(__u8){}, BPF_NOEXIST) == 0)
        __sync_fetch_and_add(&unclassified_filter[kernel_pid % FILTER_SIZE], 1);
    else
        bpf_map_update_elem(&unclassified_processes, &kernel_pid, &(__u8){}, BPF_EXIST);
    request_syscall_hook();
}

static void remove_unclassified_process(__u32 kernel_pid)
{
    if (bpf_map_delete_elem(&unclassified_processes, &kernel_pid) == 0)
        __sync_fetch_and_add(&unclassified_filter[kernel_pid % FILTER_SIZE], -1);
}

static void submit_loop_message(const struct loop_thread *thread, enum message_kind kind)
{
    struct message message = thread->off_cpu.message;
    message.kind = kind;
    message.time_ns = bpf_ktime_get_ns();
    submit_urgent_message(&message);
}

static struct loop_thread *register_epoll_loop(struct task_struct *task, int fd,
                                               __u64 stack_pointer)
{
    __u64 top = stack_pointer + FRAMES_ABOVE_POLL_BYTES;
    __u64 main_top = task->mm->start_stack;
    struct loop_registration registration = {
        0, main_top > stack_pointer && main_top < top ? main_top : top, fd};
    struct loop_thread *thread =
        get_epoll_address(task, fd) ? register_thread(task, &registration) : nullptr;
    if (thread) {
        thread->poll_stack_pointer = stack_pointer;
        submit_loop_message(thread, MESSAGE_NEW_LOOP);
    }
    return thread;
}

static bool is_epoll_open(const struct loop_thread *thread, const struct task_struct *task)
{
    return get_epoll_address(task, thread->registration.poll_fd) == thread->epoll_address;
}

/*
 * `task` is in an epoll call on `fd`. Returns its loop, which may be newly registered, or NULL if
 * `fd` is not the loop's instance. A wait on another instance from a deeper stack frame is nested
 * in a callback, and is a stall like any other sleep.
 */
static struct loop_thread *find_polling_loop(struct loop_thread *thread, struct task_struct *task,
                                             int fd)
{
    __u64 stack_pointer = PT_REGS_SP(get_user_registers(task));
    if (!thread)
        return find_unclassified_entry(task) ? register_epoll_loop(task, fd, stack_pointer)
                                             : nullptr;
    if (thread->registration.poll_count_address)
        return fd == thread->registration.poll_fd ? thread : nullptr;
    bool is_open = is_epoll_open(thread, task);
    if (is_open && fd != thread->registration.poll_fd && stack_pointer < thread->poll_stack_pointer)
        return nullptr;
    if (!is_open || fd != thread->registration.poll_fd) {
        set_epoll_instance(thread, task, fd);
        thread->registration.stack_top = stack_pointer + FRAMES_ABOVE_POLL_BYTES;
    }
    thread->poll_stack_pointer = stack_pointer;
    return thread;
}

/* Code that runs after the epoll instance is closed is not a stall. */
static bool end_loop_if_closed(struct loop_thread *thread, const struct task_struct *task)
{
    if (thread->registration.poll_count_address || is_epoll_open(thread, task))
        return false;
    submit_loop_message(thread, MESSAGE_LOOP_END);
    unregister_thread(task->pid);
    return true;
}

/* Without MESSAGE_POLLS_DROPPED, the time until the next submitted poll would count as a stall. */
static void record_dropped_poll(struct loop_thread *thread, __u64 start_ns)
{
    struct message message = thread->off_cpu.message;
    if (thread->is_dropping_polls)
        count_drop();
    else
        thread->unreported_drop_ns = start_ns;
    thread->is_dropping_polls = true;
    message.kind = MESSAGE_POLLS_DROPPED;
    message.time_ns = thread->unreported_drop_ns;
    if (message.time_ns && bpf_ringbuf_output(&ring, &message, sizeof message, 0) == 0)
        thread->unreported_drop_ns = 0;
}

/* `sleep_start_ns` is 0 for a poll that has not slept. */
static void submit_poll(struct loop_thread *thread, __u64 sleep_start_ns, __u64 now_ns)
{
    struct poll_message poll = {thread->off_cpu.message, sleep_start_ns};
    poll.message.kind = MESSAGE_POLL;
    thread->busy_since_ns = poll.message.time_ns = now_ns;
    if (!thread->unreported_drop_ns && try_submit_bulk_message(&poll, sizeof poll))
        thread->is_dropping_polls = false;
    else
        record_dropped_poll(thread, sleep_start_ns ?: now_ns);
}

static __always_inline void submit_read(const struct loop_thread *thread, struct read_message read)
{
    read.message = thread->off_cpu.message;
    read.message.kind = MESSAGE_READ;
    read.message.time_ns = bpf_ktime_get_ns();
    submit_bulk_message(&read, sizeof read);
}

/* Records a poll or an accept by the current task. Returns its loop, if the call belongs to it. */
static __always_inline struct loop_thread *record_poll_or_accept(struct loop_thread *thread,
                                                                 bool is_poll, int fd)
{
    if (thread && thread->registration.poll_count_address)
        return nullptr;
    if (thread && !is_poll)
        submit_read(thread, (struct read_message){.fd = fd});
    if (is_poll && (thread = find_polling_loop(thread, bpf_get_current_task_btf(), fd)))
        submit_poll(thread, 0, bpf_ktime_get_ns());
    return thread;
}

static __always_inline void record_probed_call(bool is_poll, int fd)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct loop_thread *thread = record_poll_or_accept(find_thread(task->pid), is_poll, fd);
    __u8 *is_probed = thread && !thread->is_probed ? find_unclassified_entry(task) : nullptr;
    if (is_probed)
        *is_probed = thread->is_probed = true;
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_syscall_exit, struct pt_regs *registers, long result)
{
    enum wait_target_kind target = get_wait_target_kind(read_syscall_number(registers));
    if (target != WAIT_TARGET_EPOLL && (target != WAIT_TARGET_LISTENER || result < 0))
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    struct loop_thread *thread = find_thread(task->pid);
    if (!thread || !thread->is_probed)
        record_poll_or_accept(thread, target == WAIT_TARGET_EPOLL, (int)get_first_argument(task));
    return 0;
}
