#include "inversions.h"

static guint get_common_prefix_length(const struct run *a, const struct run *b)
{
    guint length = 0;
    while (length < MIN(a->calls->len, b->calls->len) &&
           run_get_call(a, length)->identity == run_get_call(b, length)->identity)
        length++;
    return length;
}

bool inversions_exist(const struct run *a, const struct run *b)
{
    for (guint i = 0; i < MIN(a->calls->len, b->calls->len); i++)
        if (run_get_call(a, i)->label_hash != run_get_call(b, i)->label_hash)
            return true;
    const struct run *shorter = a->calls->len < b->calls->len ? a : b;
    return a->calls->len != b->calls->len && !shorter->is_truncated;
}

/* An insertion sort of the calls of `a` by their positions in `b` visits each inversion once. */
static void visit_inversions(const struct run *a, const struct run *b, guint start,
                             inversion_visitor visit, void *data)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(nullptr, nullptr);
    g_autofree guint *sorted = g_new(guint, a->calls->len);
    guint count = 0;
    for (guint i = start; i < b->calls->len; i++)
        g_hash_table_insert(positions, (void *)run_get_call(b, i)->identity,
                            GUINT_TO_POINTER(i + 1));
    for (guint i = start; i < a->calls->len; i++) {
        guint position =
            GPOINTER_TO_UINT(g_hash_table_lookup(positions, (void *)run_get_call(a, i)->identity));
        if (!position)
            continue;
        guint index = count++;
        for (; index > 0 && sorted[index - 1] > position; index--) {
            visit(run_get_call(b, sorted[index - 1] - 1), run_get_call(a, i), data);
            sorted[index] = sorted[index - 1];
        }
        sorted[index] = position;
    }
}

void inversions_find(const struct run *a, const struct run *b, inversion_visitor visit, void *data)
{
    guint start = get_common_prefix_length(a, b);
    const struct run *longer = a->calls->len > b->calls->len ? a : b;
    if (start < MIN(a->calls->len, b->calls->len)) {
        if (inversions_exist(a, b))
            visit(run_get_call(a, start), run_get_call(b, start), data);
        visit_inversions(a, b, start, visit, data);
    } else if (start && inversions_exist(a, b)) {
        visit(run_get_call(longer, start - 1), run_get_call(longer, start), data);
    }
}
