/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The set of traced processes, and accessors for a task. */
#pragma once

#include "bpf/ring.bpf.h"

enum {
    PID_NAMESPACE_LEVELS = 33,
};

const volatile __u32 tracer_pid_namespace;

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_TRACED_PROCESSES);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, __u32);  /* pid */
    __type(value, __u8); /* enum traced_process_state */
} traced_processes SEC(".maps");

GLOBAL __u32 translate_pid(__u64 address)
{
    struct pid *pid = (void *)address;
    __u32 max_level = BPF_CORE_READ(pid, level);
    for (__u32 level = 0; level <= max_level && level < PID_NAMESPACE_LEVELS; level++) {
        barrier_var(
            level); /* or clang merges the two bounds into one that Linux 6.1 cannot prove */
        struct upid *upid = (void *)pid->numbers + level * bpf_core_type_size(struct upid);
        if (BPF_CORE_READ(upid, ns, ns.inum) == tracer_pid_namespace)
            return BPF_CORE_READ(upid, nr);
    }
    return 0;
}

/* Returns the id of `task` in the tracer's PID namespace, or 0 if it has none there. */
static __always_inline __u32 get_namespace_tid(struct task_struct *task)
{
    return translate_pid((__u64)BPF_CORE_READ(task, thread_pid));
}

static __always_inline __u8 *find_traced_process(struct task_struct *task)
{
    __u32 pid = get_namespace_tid(task->group_leader);
    return bpf_map_lookup_elem(&traced_processes, &pid);
}

/* Returns the pid of the process of `task` if it is traced, or 0. */
static __u32 get_traced_pid(const struct task_struct *task)
{
    __u32 pid = get_namespace_tid(task->group_leader);
    return bpf_map_lookup_elem(&traced_processes, &pid) ? pid : 0;
}

/* Initializes `message` for the current thread. Returns false if its process is not traced. */
static bool init_message(struct message *message, enum message_kind kind)
{
    struct task_struct *task = bpf_get_current_task_btf();
    __u32 pid = get_traced_pid(task);
    if (!pid)
        return false;
    *message = (struct message){kind, pid, get_namespace_tid(task), .time_ns = bpf_ktime_get_ns()};
    return true;
}

static __always_inline struct pt_regs *get_user_registers(struct task_struct *task)
{
    return (struct pt_regs *)bpf_task_pt_regs(task);
}

/* Returns the number of the system call in progress, or -1. */
static __always_inline int read_syscall_number(const struct pt_regs *registers)
{
#ifdef __TARGET_ARCH_arm64
    return ((struct pt_regs___in_syscall *)registers)->syscallno;
#else
    return (int)registers->orig_rax;
#endif
}

static __always_inline int get_current_syscall(struct task_struct *task)
{
    return read_syscall_number(get_user_registers(task));
}

static __always_inline long get_first_argument(struct task_struct *task)
{
#ifdef __TARGET_ARCH_arm64
    return ((struct pt_regs___in_syscall *)get_user_registers(task))->orig_x0;
#else
    return PT_REGS_PARM1(get_user_registers(task));
#endif
}

/* Reads `size` bytes of the current task's memory. Returns 0 if `address` is unreadable. */
static __always_inline __u64 read_user_value(__u64 address, __u32 size)
{
    __u64 value = 0;
    bpf_probe_read_user(&value, size, (void *)address);
    return value;
}

static struct file *find_file(const struct task_struct *task, __u32 fd)
{
    struct fdtable *table = task->files->fdt;
    struct file *file = nullptr;
    if (fd < table->max_fds)
        bpf_probe_read_kernel(&file, sizeof(void *), table->fd + fd);
    return file;
}
