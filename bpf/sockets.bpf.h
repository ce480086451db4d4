/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Timestamps arrivals at a loop's sockets, even while the loop is blocked. A socket's wait queue
 * links to each epoll instance that watches it, which identifies the loop and the descriptor.
 */
#pragma once

#include "bpf/polls.bpf.h"

#include <bpf/bpf_endian.h>

enum {
    MAX_SOCKET_WAITERS = 64, /* the workers that share one listener */
};

/* Turns reads through an address into plain loads. Each kernel with sk_data_ready has it. */
extern void *bpf_rdonly_cast(const void *address, __u32 type) __ksym __weak;
#define FIELD(can_cast, type, address, field)                                                      \
    ((can_cast)                                                                                    \
         ? ((type *)bpf_rdonly_cast((void *)(address), bpf_core_type_id_kernel(type)))->field      \
         : BPF_CORE_READ((type *)(address), field))

static __always_inline void fill_socket_role(struct arrival_message *arrival,
                                             const struct sock *sock)
{
    __u16 family = sock->__sk_common.skc_family;
    /* An accepted socket inherits its listener's backlog limit; an outgoing one has none. */
    arrival->is_outgoing = sock->__sk_common.skc_dport && !sock->sk_max_ack_backlog;
    arrival->is_listener = sock->__sk_common.skc_state == TCP_LISTEN;
    if (family == AF_INET || family == AF_INET6)
        arrival->port = arrival->is_outgoing ? bpf_ntohs(sock->__sk_common.skc_dport)
                                             : sock->__sk_common.skc_num;
}

/* Returns false if `sock` was already readable: the wait began at the earlier arrival. */
static bool fill_arrival(struct arrival_message *arrival, const struct sock *sock)
{
    const struct tcp_sock *tcp = bpf_skc_to_tcp_sock((void *)sock);
    fill_socket_role(arrival, sock);
    arrival->backlog = 1;
    arrival->consumed = arrival->received = 0;
    if (arrival->is_listener) {
        arrival->backlog = tcp ? sock->sk_ack_backlog : sock->sk_receive_queue.qlen;
        return true;
    }
    if (!tcp)
        return sock->sk_receive_queue.qlen <= 1;
    /* TCP coalesces its buffers, so the tracer decides, by comparison with the previous arrival. */
    arrival->consumed = tcp->copied_seq;
    arrival->received = tcp->rcv_nxt;
    return true;
}

GLOBAL int submit_arrival(struct arrival_message *arrival, const struct message *loop, __u32 fd)
{
    if (!arrival || !loop)
        return 0;
    arrival->message =
        (struct message){MESSAGE_ARRIVAL, loop->pid, loop->tid, .time_ns = bpf_ktime_get_ns()};
    arrival->fd = fd;
    submit_bulk_message(arrival, sizeof *arrival);
    return 0;
}

/* A waiter that is not an epoll entry yields a pointer that matches no key of `epoll_instances`. */
static __always_inline void
submit_arrival_to_waiters(struct socket_wq *queue, struct arrival_message *arrival, bool can_cast)
{
    const void *head = &queue->wait.head;
    const void *link = FIELD(can_cast, struct list_head, head, next);
    for (int i = 0; i < MAX_SOCKET_WAITERS && link && link != head; i++) {
        const void *entry = link - bpf_core_field_offset(struct eppoll_entry, wait.entry);
        const void *item = FIELD(can_cast, struct eppoll_entry, entry, base);
        const void *epoll = FIELD(can_cast, struct epitem, item, ep);
        submit_arrival(arrival, bpf_map_lookup_elem(&epoll_instances, &epoll),
                       FIELD(can_cast, struct epitem, item, ffd.fd));
        link = FIELD(can_cast, struct list_head, link, next);
    }
}

static __always_inline void report_arrival(const struct sock *sock, bool can_cast)
{
    struct socket_wq *queue = sock->sk_wq;
    struct arrival_message arrival = {};
    if (queue && queue->wait.head.next != &queue->wait.head && fill_arrival(&arrival, sock))
        submit_arrival_to_waiters(queue, &arrival, can_cast);
}

SEC("tp_btf/sk_data_ready")
int BPF_PROG(on_data_ready, const struct sock *sock)
{
    report_arrival(sock, true);
    return 0;
}

SEC("tp_btf/inet_sock_set_state")
int BPF_PROG(on_socket_state, const struct sock *sock, int old_state)
{
    if (old_state == TCP_SYN_SENT)
        report_arrival(sock, false);
    return 0;
}

/* Returns the loop of `task` if it is in a read. libloopscope reports its own reads. */
static __always_inline struct loop_thread *find_reading_loop(struct task_struct *task)
{
    struct loop_thread *thread = find_thread(task->pid);
    return thread && !thread->registration.poll_count_address &&
                   get_wait_target_kind(get_current_syscall(task)) == WAIT_TARGET_INPUT
               ? thread
               : nullptr;
}

/* `start_sequence` is the TCP sequence number of the first byte read. */
static __always_inline void fill_tcp_read(struct read_message *read, const struct sock *sock,
                                          const struct tcp_sock *tcp, __u32 start_sequence)
{
    read->consumed = start_sequence;
    if (sock->sk_max_ack_backlog && tcp->bytes_received == tcp->rcv_nxt - start_sequence)
        read->accepted_port = sock->__sk_common.skc_num;
}

SEC("tp_btf/sock_recv_length")
int BPF_PROG(on_receive, struct sock *sock, int length, int flags)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct loop_thread *thread = find_reading_loop(task);
    if (!thread || length < 0 || (flags & MSG_PEEK))
        return 0;
    struct read_message read = {.fd = get_first_argument(task)};
    const struct tcp_sock *tcp = bpf_skc_to_tcp_sock(sock);
    if (tcp)
        fill_tcp_read(&read, sock, tcp, tcp->copied_seq - length);
    submit_read(thread, read);
    return 0;
}
