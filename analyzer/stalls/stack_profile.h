/* The time of an interval, by stack and by off-CPU reason. */
#pragma once

#include "analyzer/timeline/entry.h"

struct stack_profile_entry {
    uint32_t stack;
    const struct off_cpu_reason *reason; /* NULL on the CPU */
    uint64_t weight;                     /* samples on the CPU; otherwise nanoseconds */
};

/* The interpreted callbacks that contained samples, as distinguished by invocation hashes. */
struct sampled_calls {
    uint64_t sample_count;
    uint64_t call_count;
    uint64_t max_call_samples; /* of the longest call */
    uint64_t current_call_samples;
    uint32_t invocation_hash;
};

/* All zeros is an empty profile. */
struct stack_profile {
    uint64_t off_cpu_ns[OFF_CPU_STATE_COUNT];
    uint64_t sample_count;
    struct sampled_calls sampled;
    GHashTable *entries; /* a set of struct profile_entry; NULL while it is empty */
};

void stack_profile_add(struct stack_profile *profile, const struct thread_sample *sample);
void stack_profile_clear(struct stack_profile *profile);

struct stack_profile stack_profile_copy(const struct stack_profile *profile);

/* Leaves `from` empty. */
void stack_profile_move(struct stack_profile *destination, struct stack_profile *source);

static inline bool stack_profile_is_empty(const struct stack_profile *profile)
{
    return !profile->entries;
}
