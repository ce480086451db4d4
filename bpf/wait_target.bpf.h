/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the file or socket that a thread blocks on. It may be closed before the tracer runs. */
#pragma once

#include "bpf/tasks.bpf.h"

enum {
    MAX_PATH_DEPTH = 24,
};

const volatile __u8 wait_target_kinds[SYSCALL_LIMIT];

static __always_inline enum wait_target_kind get_wait_target_kind(__u32 syscall)
{
    __u64 index = syscall;
    return IS_BELOW(index, SYSCALL_LIMIT) ? wait_target_kinds[index] : WAIT_TARGET_NONE;
}

static __always_inline bool takes_descriptor(enum wait_target_kind kind)
{
    return kind == WAIT_TARGET_DESCRIPTOR || kind == WAIT_TARGET_INPUT ||
           kind == WAIT_TARGET_LISTENER || kind == WAIT_TARGET_EPOLL;
}

static void read_socket_target(struct wait_target *target, struct socket *socket)
{
    struct sock *sock = BPF_CORE_READ(socket, sk);
    target->family = BPF_CORE_READ(sock, __sk_common.skc_family);
    target->local_port = BPF_CORE_READ(sock, __sk_common.skc_num);
    target->peer_port = BPF_CORE_READ(sock, __sk_common.skc_dport);
    if (target->family == AF_INET)
        bpf_core_read(target->peer, 4, &sock->__sk_common.skc_daddr);
    if (target->family == AF_INET6 && bpf_core_field_exists(sock->__sk_common.skc_v6_daddr))
        bpf_core_read(target->peer, 16, &sock->__sk_common.skc_v6_daddr);
}

struct path_walk {
    __u64 dentry;
    __u64 mount;
};

/* Appends one component, and returns whether more remain. An empty component denotes the root. */
GLOBAL int read_path_component(struct wait_target *target, struct path_walk *walk)
{
    if (!target || !walk || target->path_components_size >= MAX_PATH_COMPONENTS_BYTES)
        return false;
    char *name = &target->path_components[target->path_components_size % MAX_PATH_COMPONENTS_BYTES];
    struct dentry *dentry = (void *)walk->dentry;
    struct mount *mount = (void *)walk->mount;
    if (dentry != BPF_CORE_READ(mount, mnt.mnt_root)) {
        long size = bpf_probe_read_kernel_str(name, MAX_PATH_COMPONENT_BYTES,
                                              BPF_CORE_READ(dentry, d_name.name));
        target->path_components_size += size > 0 ? size : 0;
        walk->dentry = (__u64)BPF_CORE_READ(dentry, d_parent);
        return walk->dentry != (__u64)dentry;
    }
    *walk = (struct path_walk){(__u64)BPF_CORE_READ(mount, mnt_mountpoint),
                               (__u64)BPF_CORE_READ(mount, mnt_parent)};
    if (walk->mount != (__u64)mount)
        return true;
    *name = '\0';
    target->path_components_size++;
    return false;
}

static void read_path_target(struct wait_target *target, struct file *file)
{
    struct path_walk walk = {(__u64)BPF_CORE_READ(file, f_path.dentry),
                             (__u64)BPF_CORE_READ(file, f_path.mnt) -
                                 bpf_core_field_offset(struct mount, mnt)};
    for (int depth = 0; depth < MAX_PATH_DEPTH && read_path_component(target, &walk); depth++)
        ;
}

static void read_descriptor_target(struct wait_target *target, struct task_struct *task, int fd)
{
    struct file *file = find_file(task, fd);
    if (!file)
        return;
    target->fd = fd;
    target->mode = BPF_CORE_READ(file, f_inode, i_mode);
    if ((target->mode & S_IFMT) == S_IFSOCK)
        read_socket_target(target, BPF_CORE_READ(file, private_data));
    else
        read_path_target(target, file);
}

/* The user memory of `task` is readable only if `is_running`. */
static void read_wait_target(struct wait_target *target, struct task_struct *task, bool is_running)
{
    enum wait_target_kind kind = get_wait_target_kind(get_current_syscall(task));
    long first_argument = get_first_argument(task);
    long second_argument = PT_REGS_PARM2(get_user_registers(task));
    int fd = takes_descriptor(kind) ? (int)first_argument : -1;
    target->fd = -1;
    target->mode = target->family = target->path_components_size = 0;
    if (is_running && kind == WAIT_TARGET_POLL_ARRAY && second_argument == 1 &&
        bpf_probe_read_user(&fd, sizeof fd, (void *)first_argument) != 0)
        fd = -1;
    if (fd >= 0)
        read_descriptor_target(target, task, fd);
    if (is_running && (kind == WAIT_TARGET_FIRST_PATH || kind == WAIT_TARGET_SECOND_PATH)) {
        long size = bpf_probe_read_user_str(
            target->path_components, MAX_PATH_COMPONENTS_BYTES,
            (void *)(kind == WAIT_TARGET_FIRST_PATH ? first_argument : second_argument));
        target->path_components_size = size > 0 ? size : 0;
    }
}
