/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The few kernel fields that the programs read. libbpf finds their real offsets when it loads
 * them (CO-RE), so the build needs no kernel headers and no BTF of its own.
 */
#pragma once

#include <asm/ptrace.h>
#include <linux/bpf.h>
#include <stddef.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

/* Tasks */

struct ns_common {
    unsigned int inum;
};

struct pid_namespace {
    struct ns_common ns;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned int level;
    struct upid numbers[1];
};

typedef struct {
    int counter;
} atomic_t;

struct signal_struct {
    atomic_t live;
};

struct cfs_rq {
    int throttle_count;
};

struct sched_entity {
    struct cfs_rq *cfs_rq;
};

struct mm_struct {
    unsigned long exec_vm;
    unsigned long start_stack;
};

struct task_struct {
    unsigned int __state;
    unsigned int flags;
    unsigned long jobctl;
    unsigned long min_flt;
    int pid;
    int tgid;
    char comm[16];
    struct sched_entity se;
    struct mm_struct *mm;
    struct task_struct *real_parent;
    struct task_struct *group_leader;
    struct pid *thread_pid;
    struct signal_struct *signal;
    struct files_struct *files;
};

struct bpf_iter__task {
    void *meta;
    struct task_struct *task;
};

struct pt_regs___in_syscall {
    __u64 orig_x0;
    __s32 syscallno;
};

/* Files */

struct inode {
    unsigned short i_mode;
};

struct qstr {
    const unsigned char *name;
};

struct dentry {
    struct dentry *d_parent;
    struct qstr d_name;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct file {
    struct path f_path;
    struct inode *f_inode;
    void *private_data;
};

struct fdtable {
    unsigned int max_fds;
    struct file **fd;
};

struct files_struct {
    struct fdtable *fdt;
};

/* Sockets, and the epoll instances that wait on them */

struct list_head {
    struct list_head *next;
};

struct wait_queue_head {
    struct list_head head;
};

struct wait_queue_entry {
    struct list_head entry;
};

struct epoll_filefd {
    int fd;
};

struct epitem {
    struct epoll_filefd ffd;
    void *ep;
};

struct eppoll_entry {
    struct epitem *base;
    struct wait_queue_entry wait;
};

struct socket_wq {
    struct wait_queue_head wait;
};

struct in6_addr {
    __u8 bytes[16];
};

struct sock_common {
    __u32 skc_daddr;
    __u16 skc_dport;
    __u16 skc_num;
    unsigned short skc_family;
    unsigned char skc_state;
    struct in6_addr skc_v6_daddr;
};

struct sk_buff {
    char cb[48];
    unsigned int len;
    unsigned char *data;
};

struct tcp_skb_cb {
    __u32 seq;
};

struct sk_buff_head {
    struct sk_buff *next;
    __u32 qlen;
};

struct sock {
    struct sock_common __sk_common;
    struct sk_buff_head sk_receive_queue;
    struct socket_wq *sk_wq;
    __u32 sk_ack_backlog;
    __u32 sk_max_ack_backlog;
    __u16 sk_protocol;
};

struct tcp_sock {
    __u32 rcv_nxt;
    __u32 copied_seq;
    __u64 bytes_received;
    struct list_head tsorted_sent_queue;
};

struct socket {
    struct sock *sk;
};

#pragma clang attribute pop

enum {
    MSG_PEEK = 0x2,
    TASK_INTERRUPTIBLE = 0x1,
    TASK_STOPPED_OR_TRACED = 0x4 | 0x8,
    TASK_FROZEN = 0x8000,
    JOBCTL_TRAP_FREEZE = 1 << 23,
    PF_EXITING = 0x4,
    S_IFMT = 0170000,
    S_IFSOCK = 0140000,
    AF_INET = 2,
    AF_INET6 = 10,
    IPPROTO_TCP = 6,
    TCP_SYN_SENT = 2,
    TCP_SYN_RECV = 3,
    TCP_LISTEN = 10,
};

#ifdef __TARGET_ARCH_arm64
typedef struct user_pt_regs user_registers;
#else
typedef struct pt_regs user_registers;
#endif
