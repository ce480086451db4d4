/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Kernels before 6.3 have no generic socket tracepoints for arrivals and reads. The TCP tracepoints
 * give the same events for TCP data and connections. They do not report a read that returns EOF, so
 * the arrival of a FIN is omitted too.
 */
#pragma once

#include "bpf/sockets.bpf.h"

enum {
    TCP_DATA_OFFSET_BYTE = 12, /* the upper 4 bits are the header length in words */
};

static __always_inline __u32 get_sequence_number(const struct sk_buff *buffer)
{
    return BPF_CORE_READ((struct tcp_skb_cb *)buffer->cb, seq);
}

static __always_inline bool has_payload(const struct sk_buff *segment)
{
    __u8 data_offset = 0;
    bpf_probe_read_kernel(&data_offset, sizeof data_offset, segment->data + TCP_DATA_OFFSET_BYTE);
    return segment->len > (data_offset >> 4) * 4U;
}

/* This fires before TCP queues `segment`, so it can test whether the receive queue was empty. */
SEC("tp_btf/tcp_probe")
int BPF_PROG(on_tcp_segment, struct sock *sock, const struct sk_buff *segment)
{
    const struct tcp_sock *tcp = bpf_skc_to_tcp_sock(sock);
    if (tcp && tcp->copied_seq == tcp->rcv_nxt && get_sequence_number(segment) == tcp->rcv_nxt &&
        has_payload(segment))
        report_arrival(sock, false);
    return 0;
}

/*
 * A new connection's socket is a copy of its listener, with no pointer to it. But the listener's
 * empty tsorted_sent_queue points to itself, and that list has not been reinitialized in `child`
 * yet.
 */
static __always_inline struct sock *find_listener(struct tcp_sock *child)
{
    struct list_head *list = BPF_CORE_READ(child, tsorted_sent_queue.next);
    struct sock *listener =
        (void *)list - bpf_core_field_offset(struct tcp_sock, tsorted_sent_queue);
    return BPF_CORE_READ(list, next) == list &&
                   BPF_CORE_READ(listener, __sk_common.skc_state) == TCP_LISTEN
               ? listener
               : nullptr;
}

SEC("tp_btf/inet_sock_set_state")
int BPF_PROG(on_tcp_connection, const struct sock *sock, int old_state, int state)
{
    struct sock *listener =
        old_state == TCP_LISTEN && state == TCP_SYN_RECV ? find_listener((void *)sock) : nullptr;
    if (!listener)
        return 0;
    struct arrival_message arrival = {.backlog = BPF_CORE_READ(listener, sk_ack_backlog) + 1,
                                      .port = BPF_CORE_READ(listener, __sk_common.skc_num),
                                      .is_listener = true};
    submit_arrival_to_waiters(BPF_CORE_READ(listener, sk_wq), &arrival, false);
    return 0;
}

/* Fires for each buffer that a read copies from, while it is still first in the receive queue. */
SEC("tp_btf/tcp_rcv_space_adjust")
int BPF_PROG(on_tcp_receive, struct sock *sock)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct loop_thread *thread = find_reading_loop(task);
    const struct tcp_sock *tcp = thread ? bpf_skc_to_tcp_sock(sock) : nullptr;
    if (!tcp)
        return 0;
    struct read_message read = {.fd = get_first_argument(task)};
    fill_tcp_read(&read, sock, tcp,
                  get_sequence_number(BPF_CORE_READ(sock, sk_receive_queue.next)));
    if (read.consumed != tcp->copied_seq) /* equal after MSG_PEEK */
        submit_read(thread, read);
    return 0;
}
