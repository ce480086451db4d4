#include "comparison.h"

#include "baseline.h"
#include "common/base/compare.h"

enum {
    CALL_MARGIN_NS = 2000000, /* a timer's wait varies by a millisecond from rounding alone */
};

static const unsigned compared_percentiles[] = {50, 99, MAX_PERCENTILE};

/* Operations for matching the items of two lists. */
struct match_ops {
    struct match_key (*create_key)(const void *item);
    uint64_t (*get_size)(const void *item); /* 0 excludes the item */
    void (*record_change)(struct comparison *comparison, const void *old, const void *new);
};

static enum change_kind classify_change(uint64_t old_ns, uint64_t new_ns, uint64_t margin_ns)
{
    if (is_significantly_larger(new_ns, old_ns, margin_ns))
        return CHANGE_WORSE;
    return is_significantly_larger(old_ns, new_ns, margin_ns) ? CHANGE_BETTER : CHANGE_SAME;
}

static struct match_key create_finding_key(const void *item)
{
    const struct finding *finding = item;
    g_autofree char *category = g_strdup_printf("%d", finding->worst.kind);
    return match_key_create_for_finding(category, finding);
}

static uint64_t get_finding_size(const void *item)
{
    return ((const struct finding *)item)->worst.length_ns;
}

static void record_finding_change(struct comparison *comparison, const void *old, const void *new)
{
    struct finding_change change = {old ? CHANGE_GONE : CHANGE_NEW, old, new};
    if (old && new)
        change.kind =
            classify_change(get_finding_size(old), get_finding_size(new), STALL_MARGIN_NS);
    if (change.kind != CHANGE_SAME)
        g_array_append_val(comparison->findings, change);
}

static struct match_key create_callback_key(const void *item)
{
    const struct callback *callback = item;
    g_autofree char *category = g_strdup_printf("%d %d", callback->queue, callback->source);
    return match_key_create_for_frame(category, callback->frame);
}

static uint64_t get_callback_size(const void *item)
{
    return ((const struct callback *)item)->times.run.count;
}

static enum change_kind classify_histogram_change(const struct histogram *old,
                                                  const struct histogram *new)
{

    enum change_kind kind = CHANGE_SAME;
    for (size_t i = 0; i < G_N_ELEMENTS(compared_percentiles) && kind == CHANGE_SAME; i++)
        kind =
            classify_change(histogram_get_percentile(old, compared_percentiles[i]),
                            histogram_get_percentile(new, compared_percentiles[i]), CALL_MARGIN_NS);
    return old->count && new->count ? kind : CHANGE_SAME;
}

static void record_callback_change(struct comparison *comparison, const void *old, const void *new)
{
    enum change_kind unmatched_kind = old ? CHANGE_GONE : CHANGE_NEW;
    struct callback_change change = {unmatched_kind, unmatched_kind, old, new};
    if (old && new) {
        change.wait = classify_histogram_change(&change.old->times.wait, &change.new->times.wait);
        change.run = classify_histogram_change(&change.old->times.run, &change.new->times.run);
    }
    if (change.wait != CHANGE_SAME || change.run != CHANGE_SAME)
        g_array_append_val(comparison->callbacks, change);
}

static void match_items(struct comparison *comparison, const GPtrArray *old_items,
                        const GPtrArray *new_items, const struct match_ops *ops)
{
    g_autoptr(baseline_t) baseline = baseline_new(comparison->new);
    g_autofree struct match_key *match_keys = g_new(struct match_key, old_items->len);
    g_autofree const struct baseline_entry **entries =
        g_new0(const struct baseline_entry *, old_items->len);
    for (guint i = 0; i < old_items->len; i++) {
        match_keys[i] = ops->create_key(old_items->pdata[i]);
        if (ops->get_size(old_items->pdata[i]))
            entries[i] = baseline_add(baseline, &match_keys[i], ops->get_size(old_items->pdata[i]),
                                      old_items->pdata[i]);
    }
    for (guint i = 0; i < new_items->len; i++) {
        if (!ops->get_size(new_items->pdata[i]))
            continue;
        g_auto(match_key_t) match_key = ops->create_key(new_items->pdata[i]);
        const struct baseline_entry *old = baseline_match(baseline, &match_key);
        ops->record_change(comparison, old ? old->item : nullptr, new_items->pdata[i]);
    }
    for (guint i = 0; i < old_items->len; i++) {
        if (entries[i] && !entries[i]->was_matched)
            ops->record_change(comparison, old_items->pdata[i], nullptr);
        match_key_clear(&match_keys[i]);
    }
}

static int compare_by_change_kind(const void *a, const void *b)
{
    static const uint8_t ranks[] = {[CHANGE_NEW] = 0,
                                    [CHANGE_WORSE] = 1,
                                    [CHANGE_BETTER] = 2,
                                    [CHANGE_GONE] = 3,
                                    [CHANGE_SAME] = 4};
    return compare_ascending(ranks[((const struct finding_change *)a)->kind],
                             ranks[((const struct finding_change *)b)->kind]);
}

struct comparison *compare_analyses(const struct analysis *old, const struct analysis *new,
                                    GError **error)
{
    GArray *order = order_changes_find(old->trace, new->trace, error);
    if (!order)
        return nullptr;
    struct comparison comparison = {
        old, new, g_array_new(false, false, sizeof(struct finding_change)),
        g_array_new(false, false, sizeof(struct callback_change)), order};
    match_items(&comparison, old->findings, new->findings,
                &(struct match_ops){create_finding_key, get_finding_size, record_finding_change});
    match_items(
        &comparison, old->callbacks, new->callbacks,
        &(struct match_ops){create_callback_key, get_callback_size, record_callback_change});
    g_array_sort(comparison.findings, compare_by_change_kind);
    return g_memdup2(&comparison, sizeof comparison);
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    g_array_unref(comparison->findings);
    g_array_unref(comparison->callbacks);
    g_array_unref(comparison->order);
    g_free(comparison);
}
