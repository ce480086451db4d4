/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* eBPF has no function pointers, so this is its registry: one case for each language. */
#pragma once

#include "bpf/target_hooks.bpf.h"
#include "targets/node/v8/closures.bpf.h"

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_TRACED_PROCESSES);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, __u32); /* pid */
    __type(value, struct language_config);
} language_configs SEC(".maps");

static __always_inline bool capture_language_frames(const struct loop_thread *thread,
                                                    struct stack_copy *stack, enum stack_use use)
{
    const struct language_config *config =
        bpf_map_lookup_elem(&language_configs, &thread->off_cpu.message.pid);
    switch (config ? config->language_id : 0) {
    case LANGUAGE_ID_V8:
        return resolve_stack_closures(stack, (const struct closure_layout *)config->data, use);
    default:
        return false;
    }
}
