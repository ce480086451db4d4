#include "baseline.h"

#include "common/base/compare.h"

struct baseline {
    GPtrArray *entries;
    GHashTable *buckets;           /* GQueue of struct baseline_entry, by format_lookup_key() */
    GHashTable *present_functions; /* the set of name and file pairs in the later run */
    bool is_sorted;                /* each queue, the largest first */
};

static char *join_lines(const char *first, const char *second)
{
    return g_strconcat(first, "\n", second, nullptr);
}

static void add_present_function(struct baseline *baseline, const struct frame *frame)
{
    g_auto(match_key_t) match_key = match_key_create_for_frame("", frame);
    g_hash_table_add(baseline->present_functions, join_lines(match_key.name, match_key.file));
}

struct baseline *baseline_new(const struct analysis *present)
{
    struct baseline *baseline = g_new(struct baseline, 1);
    *baseline = (struct baseline){
        g_ptr_array_new_with_free_func(g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
    for (guint i = 0; present && i < present->callbacks->len; i++)
        add_present_function(baseline,
                             ((const struct callback *)present->callbacks->pdata[i])->frame);
    for (guint i = 0; present && i < present->findings->len; i++)
        add_present_function(
            baseline, ((const struct finding *)present->findings->pdata[i])->worst.callback_frame);
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    g_ptr_array_unref(baseline->entries);
    g_hash_table_unref(baseline->buckets);
    g_hash_table_unref(baseline->present_functions);
    g_free(baseline);
}

/* An entry matches a function in another file only if it was removed from its own file. */
static char *format_lookup_key(const struct match_key *match_key, bool was_removed)
{
    return g_strjoin("\n", match_key->category, match_key->name,
                     was_removed ? nullptr : match_key->file, nullptr);
}

static char *format_generated_key(const struct match_key *match_key)
{
    return g_strconcat("\n", match_key->category, "\n", match_key->generated_name, nullptr);
}

/* Takes ownership of `key`. */
static void add_to_bucket(struct baseline *baseline, char *key, struct baseline_entry *entry)
{
    GQueue *bucket = g_hash_table_lookup(baseline->buckets, key);
    if (bucket)
        g_free(key);
    else
        g_hash_table_insert(baseline->buckets, key, bucket = g_queue_new());
    g_queue_push_tail(bucket, entry);
}

const struct baseline_entry *baseline_add(struct baseline *baseline,
                                          const struct match_key *match_key, uint64_t size_ns,
                                          const void *item)
{
    g_autofree char *function = join_lines(match_key->name, match_key->file);
    bool was_removed = !g_hash_table_contains(baseline->present_functions, function);
    struct baseline_entry *entry =
        g_memdup2(&(struct baseline_entry){match_key, size_ns, item}, sizeof *entry);
    g_ptr_array_add(baseline->entries, entry);
    add_to_bucket(baseline, format_lookup_key(match_key, was_removed), entry);
    if (was_removed && match_key->predates_source_maps)
        add_to_bucket(baseline, format_generated_key(match_key), entry);
    baseline->is_sorted = false;
    return entry;
}

static int compare_by_size(const void *a, const void *b, void *unused)
{
    return compare_descending(((const struct baseline_entry *)a)->size_ns,
                              ((const struct baseline_entry *)b)->size_ns);
}

static void sort_bucket(void *key, void *bucket, void *unused)
{
    g_queue_sort(bucket, compare_by_size, nullptr);
}

/* If two functions share a stall, either may get more samples. */
static bool is_same_cause(const struct match_key *old, const struct match_key *new)
{
    const char *const *old_causes = (const char *const *)old->cause_functions;
    return !old_causes || !new->cause_functions ||
           g_strv_contains(old_causes, new->cause_functions[0]) ||
           (old->predates_source_maps && new->generated_cause &&
            g_strv_contains(old_causes, new->generated_cause));
}

struct candidate {
    GQueue *bucket;
    GList *link; /* NULL if there is none */
};

/* Takes ownership of `key`. */
static struct candidate find_largest(const struct baseline *baseline,
                                     const struct match_key *match_key, char *key)
{
    GQueue *bucket = g_hash_table_lookup(baseline->buckets, key);
    g_free(key);
    GList *link = bucket ? bucket->head : nullptr;
    while (link &&
           !is_same_cause(((const struct baseline_entry *)link->data)->match_key, match_key))
        link = link->next;
    return (struct candidate){bucket, link};
}

const struct baseline_entry *baseline_match(struct baseline *baseline,
                                            const struct match_key *match_key)
{
    if (!baseline->is_sorted)
        g_hash_table_foreach(baseline->buckets, sort_bucket, nullptr);
    baseline->is_sorted = true;
    struct candidate best = find_largest(baseline, match_key, format_lookup_key(match_key, false));
    struct candidate removed =
        find_largest(baseline, match_key, format_lookup_key(match_key, true));
    if (!best.link ||
        (removed.link && compare_by_size(removed.link->data, best.link->data, nullptr) < 0))
        best = removed;
    bool is_nameless = match_key->is_nameless;
    if (!best.link && match_key->generated_name && !match_key->predates_source_maps) {
        best = find_largest(baseline, match_key, format_generated_key(match_key));
        is_nameless = g_str_equal(match_key->generated_name, ANONYMOUS_FUNCTION);
    }
    if (!best.link)
        return nullptr;
    struct baseline_entry *entry = best.link->data;
    entry->was_matched = true;
    if (is_nameless) /* nameless keys are all equal, so each entry matches once */
        g_queue_delete_link(best.bucket, best.link);
    return entry;
}
