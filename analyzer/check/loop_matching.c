#include "loop_matching.h"

#include "match_key.h"

static char *compute_loop_key(const struct trace *trace, const struct trace_loop *loop)
{
    g_auto(match_key_t) match_key = match_key_create_for_frame(
        loop->kind, loop->sites->len
                        ? trace_get_frame(trace, trace_loop_get_site(loop, 0)->callback)
                        : nullptr);
    return match_key_compute_fingerprint(&match_key);
}

/* Queues of loops, by their first callback. */
static GHashTable *group_loops(const struct trace *trace)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < trace->loops->len; i++) {
        g_autofree char *key = compute_loop_key(trace, trace_get_loop(trace, i));
        if (!g_hash_table_contains(groups, key))
            g_hash_table_insert(groups, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(groups, key), (void *)trace_get_loop(trace, i));
    }
    return groups;
}

/*
 * If no loop has the same key, as after a script is renamed, the one with the same index is used.
 */
static const struct trace_loop *pop_matching_loop(GHashTable *groups, const struct trace *old,
                                                  const struct trace *new, guint index)
{
    g_autofree char *key = compute_loop_key(new, trace_get_loop(new, index));
    GQueue *group = g_hash_table_lookup(groups, key);
    if (group)
        return g_queue_pop_head(group);
    return old->loops->len == new->loops->len ? trace_get_loop(old, index) : nullptr;
}

const struct trace_loop **match_loops(const struct trace *old, const struct trace *new)
{
    g_autoptr(GHashTable) groups = group_loops(old);
    const struct trace_loop **old_loops = g_new(const struct trace_loop *, new->loops->len);
    for (guint i = 0; i < new->loops->len; i++)
        old_loops[i] = pop_matching_loop(groups, old, new, i);
    return old_loops;
}
