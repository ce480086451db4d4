/*
 * Order is compared within each pair of matching loops, because loops run concurrently. A call is
 * identified by its function and its ordinal among that function's calls. Ordinals above 1 are
 * comparable only if both runs have the same call count. The calls that kept their order are the
 * longest increasing subsequence of old indexes; every other call has moved past one of them.
 */
#include "order_changes.h"

#include "analyzer/timeline/reader.h"
#include "loop_matching.h"
#include "match_key.h"

enum {
    MAX_CALLS_PER_FUNCTION = 64, /* later calls are counted, but not compared */
};

struct function_calls {
    uint64_t call_count;
    guint indexes[MAX_CALLS_PER_FUNCTION]; /* in the sequence */
};

struct sequence_item {
    struct nth_call call;
    const char *name;
    guint old_index;
    guint predecessor; /* 1 + the index of the previous item in its increasing subsequence */
};

struct sequence {
    GHashTable *functions; /* struct function_calls, by normalized name */
    GArray *items;
};

static void sequence_clear(struct sequence *sequence)
{
    g_hash_table_unref(sequence->functions);
    g_array_unref(sequence->items);
}

typedef struct sequence sequence_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sequence_t, sequence_clear)

static struct sequence sequence_new(void)
{
    return (struct sequence){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                             g_array_new(false, false, sizeof(struct sequence_item))};
}

struct named_site {
    struct function_calls *function; /* NULL if the callback has no name */
    struct sequence_item item;
};

static struct named_site resolve_site(struct sequence *sequence, const struct trace *trace,
                                      const struct site *site)
{
    struct named_site named = {.item.call = {trace_get_frame(trace, site->callback), site->queue}};
    g_autofree char *name = normalize_function_name(named.item.call.frame);
    if (*name && !g_hash_table_contains(sequence->functions, name))
        g_hash_table_insert(sequence->functions, g_strdup(name), g_new0(struct function_calls, 1));
    g_hash_table_lookup_extended(sequence->functions, name, (void **)&named.item.name,
                                 (void **)&named.function);
    return named;
}

static void add_call(struct sequence *sequence, struct named_site *site)
{
    if (!site->function || site->function->call_count++ >= MAX_CALLS_PER_FUNCTION)
        return;
    site->item.call.ordinal = (uint32_t)site->function->call_count;
    site->function->indexes[site->item.call.ordinal - 1] = sequence->items->len;
    g_array_append_val(sequence->items, site->item);
}

static bool read_sequence(struct sequence *sequence, const struct trace *trace,
                          const struct trace_loop *loop, GError **error)
{
    g_autofree struct named_site *sites = g_new0(struct named_site, loop->sites->len);
    g_autoptr(timeline_reader_t) reader = timeline_reader_new(trace, loop);
    const struct timeline_entry *entries;
    ssize_t count;
    for (guint i = 0; i < loop->sites->len; i++)
        sites[i] = resolve_site(sequence, trace, trace_loop_get_site(loop, i));
    while ((count = timeline_reader_read(reader, &entries, error)) > 0)
        for (const struct timeline_entry *entry = entries; entry < entries + count; entry++)
            if (entry->kind == TIMELINE_CALL)
                add_call(sequence, &sites[entry->call.site]);
    return count == 0;
}

static void keep_common_calls(const struct sequence *old, struct sequence *new)
{
    struct sequence_item *items = (struct sequence_item *)new->items->data;
    guint kept_count = 0;
    for (guint i = 0; i < new->items->len; i++) {
        const struct function_calls *old_calls = g_hash_table_lookup(old->functions, items[i].name);
        const struct function_calls *new_calls = g_hash_table_lookup(new->functions, items[i].name);
        if (old_calls && old_calls->call_count &&
            (items[i].call.ordinal == 1 || old_calls->call_count == new_calls->call_count)) {
            items[i].old_index = old_calls->indexes[items[i].call.ordinal - 1];
            items[kept_count++] = items[i];
        }
    }
    g_array_set_size(new->items, kept_count);
}

/* Returns 1 + the index of the last item of the longest increasing subsequence. */
static guint find_increasing_subsequence(struct sequence_item *items, guint count)
{
    g_autofree guint *ends = g_new0(guint, count + 1); /* by subsequence length */
    guint longest = 0;
    for (guint i = 0; i < count; i++) {
        guint length = 0;
        for (guint stride = 1U << g_bit_storage(longest); stride > 0; stride /= 2)
            if (length + stride <= longest &&
                items[ends[length + stride] - 1].old_index < items[i].old_index)
                length += stride;
        items[i].predecessor = ends[length];
        ends[length + 1] = i + 1;
        longest = MAX(longest, length + 1);
    }
    return ends[longest];
}

/* Each pair of functions is reported once, at its earliest change. */
static void add_change(GArray *changes, GHashTable *reported, struct order_change change)
{
    if (g_hash_table_add(reported, g_strconcat(change.first.frame->function, "\n",
                                               change.second.frame->function, nullptr)))
        g_array_append_val(changes, change);
}

static void list_changes(struct sequence_item *items, guint count, GArray *changes,
                         GHashTable *reported)
{
    g_autoptr(GArray) reversed = g_array_new(false, false, sizeof(struct order_change));
    const struct sequence_item *next_unmoved = nullptr;
    for (guint unmoved_end = find_increasing_subsequence(items, count), i = count; i-- > 0;) {
        struct order_change change;
        if (i + 1 == unmoved_end) {
            next_unmoved = &items[i];
            unmoved_end = items[i].predecessor;
            continue;
        }
        if (next_unmoved && next_unmoved->old_index < items[i].old_index)
            change = (struct order_change){items[i].call, next_unmoved->call};
        else
            change = (struct order_change){items[unmoved_end - 1].call, items[i].call};
        g_array_append_val(reversed, change);
    }
    for (guint i = reversed->len; i-- > 0;)
        add_change(changes, reported, g_array_index(reversed, struct order_change, i));
}

GArray *order_changes_find(const struct trace *old, const struct trace *new, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct order_change));
    g_autoptr(GHashTable) reported =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree const struct trace_loop **old_loops = match_loops(old, new);
    for (guint i = 0; i < new->loops->len; i++) {
        const struct trace_loop *old_loop = old_loops[i];
        g_auto(sequence_t) old_sequence = sequence_new();
        g_auto(sequence_t) new_sequence = sequence_new();
        if (old_loop && (!read_sequence(&old_sequence, old, old_loop, error) ||
                         !read_sequence(&new_sequence, new, trace_get_loop(new, i), error)))
            return nullptr;
        keep_common_calls(&old_sequence, &new_sequence);
        list_changes((struct sequence_item *)new_sequence.items->data, new_sequence.items->len,
                     changes, reported);
    }
    return g_steal_pointer(&changes);
}
