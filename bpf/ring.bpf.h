/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The ring buffer. Its reader is woken only at RING_WAKEUP_BYTES, or for an urgent message. */
#pragma once

#include "bpf/kernel_types.h"
#include "bpf/messages.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

/*
 * The verifier checks a global function once, not once for each call path, which determines the
 * start-up time of a recording. Such a function cannot take a pointer to kernel memory.
 */
#define GLOBAL __noinline

/* Bounds a 64-bit index. The compiler would test a copy, which older verifiers cannot track. */
#define IS_BELOW(index, limit)                                                                     \
    ({                                                                                             \
        barrier_var(index);                                                                        \
        (index) < (limit);                                                                         \
    })

enum {
    RING_RESERVED_BYTES = 1 << 20,
    RING_WAKEUP_BYTES = 512 << 10,
};

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");
const volatile __u32 ring_bytes;

/* Excludes batches, whose sequence numbers reveal drops. */
__u64 dropped_messages;
__u32 ring_is_congested;

static void count_drop(void)
{
    __sync_fetch_and_add(&dropped_messages, 1);
}

static __always_inline __u64 get_unread_bytes(void)
{
    return bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA);
}

static __always_inline bool is_below_reserve(__u64 unread_bytes)
{
    return unread_bytes < ring_bytes - RING_RESERVED_BYTES;
}

/* Whether high-volume messages fit without using RING_RESERVED_BYTES. */
static bool ring_has_capacity(void)
{
    return is_below_reserve(get_unread_bytes());
}

static __always_inline __u64 compute_wakeup_flag(__u64 unread_bytes, __u64 size)
{
    __u64 slack = size + 256; /* for its header, and what other CPUs add meanwhile */
    bool crosses_threshold =
        unread_bytes + slack >= RING_WAKEUP_BYTES && unread_bytes < RING_WAKEUP_BYTES + slack;
    return crosses_threshold ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;
}

/* Returns the wakeup flag for a message of `size` bytes, just before or after it is reserved. */
static __u64 get_wakeup_flag(__u64 size)
{
    return compute_wakeup_flag(get_unread_bytes(), size);
}

static __always_inline void submit_message(void *message, __u64 size)
{
    if (bpf_ringbuf_output(&ring, message, size, get_wakeup_flag(size)) != 0)
        count_drop();
}

static void submit_urgent_message(struct message *message)
{
    if (bpf_ringbuf_output(&ring, message, sizeof *message, BPF_RB_FORCE_WAKEUP) != 0)
        count_drop();
}

/*
 * For the small messages that each request causes on two CPUs. Querying the fill level before the
 * write would transfer the ring's cache line between them twice, so it is queried afterwards.
 */
static __always_inline bool try_submit_bulk_message(void *message, __u64 size)
{
    if (ring_is_congested && ring_has_capacity())
        ring_is_congested = false;
    if (ring_is_congested || bpf_ringbuf_output(&ring, message, size, BPF_RB_NO_WAKEUP) != 0)
        return false;
    __u64 unread_bytes = get_unread_bytes();
    if (!is_below_reserve(unread_bytes))
        ring_is_congested = true;
    if (compute_wakeup_flag(unread_bytes, size) == BPF_RB_FORCE_WAKEUP)
        submit_urgent_message(&(struct message){MESSAGE_WAKE_UP});
    return true;
}

static __always_inline void submit_bulk_message(void *message, __u64 size)
{
    if (!try_submit_bulk_message(message, size))
        count_drop();
}
