/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What closures.bpf.h and the tracer share. */
#pragma once

#include "bpf/messages.h"

enum {
    LANGUAGE_ID_V8 = 1,
};

/* The V8 offsets and instance type with which eBPF resolves a closure to its SharedFunctionInfo. */
struct closure_layout {
    __u32 function_shared;
    __u32 map_type;
    __u32 type_shared;
    __u32 shared_script;
    __u32 shared_literal_id;
};
static_assert(sizeof(struct closure_layout) <= sizeof((struct language_config){}.data));

/*
 * Returns a tag that distinguishes a function from a later one at the same address. No V8 tagged
 * word has 7 in its low three bits.
 */
static inline __u64 compute_function_tag(__u64 script, __u32 literal_id)
{
    return script << 32 | literal_id << 3 | 7;
}

static inline int is_function_tag(__u64 word)
{
    return (word & 7) == 7;
}
