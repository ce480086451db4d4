#include "stack_profile.h"

static guint hash_entry(const void *key)
{
    const struct stack_profile_entry *entry = key;
    return entry->stack * 31 + g_direct_hash(entry->reason);
}

static gboolean are_entries_equal(const void *a, const void *b)
{
    const struct stack_profile_entry *first = a;
    const struct stack_profile_entry *second = b;
    return first->stack == second->stack && first->reason == second->reason;
}

static void add_entry(struct stack_profile *profile, const struct stack_profile_entry *entry)
{
    if (!profile->entries)
        profile->entries = g_hash_table_new_full(hash_entry, are_entries_equal, g_free, nullptr);
    struct stack_profile_entry *existing = g_hash_table_lookup(profile->entries, entry);
    if (existing)
        existing->weight += entry->weight;
    else
        g_hash_table_add(profile->entries, g_memdup2(entry, sizeof *entry));
    *(entry->reason ? &profile->off_cpu_ns[entry->reason->state] : &profile->sample_count) +=
        entry->weight;
}

static void add_invocation_hash(struct sampled_calls *sampled, uint32_t invocation_hash)
{
    sampled->sample_count++;
    sampled->call_count += invocation_hash != sampled->invocation_hash;
    sampled->current_call_samples =
        invocation_hash == sampled->invocation_hash ? sampled->current_call_samples + 1 : 1;
    sampled->max_call_samples = MAX(sampled->max_call_samples, sampled->current_call_samples);
    sampled->invocation_hash = invocation_hash;
}

void stack_profile_add(struct stack_profile *profile, const struct thread_sample *sample)
{
    uint64_t weight = sample->reason ? sample->end_ns - sample->start_ns : 1;
    add_entry(profile, &(struct stack_profile_entry){sample->stack, sample->reason, weight});
    if (sample->invocation_hash)
        add_invocation_hash(&profile->sampled, sample->invocation_hash);
}

void stack_profile_clear(struct stack_profile *profile)
{
    if (profile->entries)
        g_hash_table_unref(profile->entries);
    *profile = (struct stack_profile){};
}

static void add_entries(struct stack_profile *destination, const struct stack_profile *source)
{
    GHashTableIter entries;
    if (stack_profile_is_empty(source))
        return;
    g_hash_table_iter_init(&entries, source->entries);
    for (void *entry; g_hash_table_iter_next(&entries, &entry, nullptr);)
        add_entry(destination, entry);
}

struct stack_profile stack_profile_copy(const struct stack_profile *profile)
{
    struct stack_profile copy = {.sampled = profile->sampled};
    add_entries(&copy, profile);
    return copy;
}

void stack_profile_move(struct stack_profile *destination, struct stack_profile *source)
{
    add_entries(destination, source);
    destination->sampled.sample_count += source->sampled.sample_count;
    destination->sampled.call_count += source->sampled.call_count;
    destination->sampled.max_call_samples =
        MAX(destination->sampled.max_call_samples, source->sampled.max_call_samples);
    stack_profile_clear(source);
}
