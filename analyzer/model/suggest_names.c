#include "suggest_names.h"

#include "common/base/compare.h"

#include <string.h>

enum {
    MAX_SUGGESTIONS = 3,
    COMPARED_BYTES = 64,
    MIN_SUBSTRING_LENGTH = 3,
};

struct candidate {
    const char *name;
    size_t distance;
};

/* Removes case and underscores, so that printHello equals print_hello. */
static size_t fold_name(const char *name, char *folded)
{
    size_t length = 0;
    for (; *name && length < COMPARED_BYTES; name++)
        if (*name != '_')
            folded[length++] = g_ascii_tolower(*name);
    folded[length] = '\0';
    return length;
}

/* Returns the Levenshtein distance, or at most 1 if `query` is a substring of `name`. */
static size_t compute_edit_distance(const char *query, const char *name)
{
    char a[COMPARED_BYTES + 1];
    char b[COMPARED_BYTES + 1];
    size_t row[COMPARED_BYTES + 1];
    size_t a_length = fold_name(query, a);
    size_t b_length = fold_name(name, b);
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (a[i - 1] != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return a_length >= MIN_SUBSTRING_LENGTH && strstr(b, a) ? MIN(row[b_length], 1) : row[b_length];
}

static int compare_by_distance(const void *a, const void *b)
{
    const struct candidate *first = a;
    const struct candidate *second = b;
    return compare_ascending(first->distance, second->distance)
               ?: strcmp(first->name, second->name);
}

char *suggest_names(const char *query, const GPtrArray *names)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (guint i = 0; i < names->len; i++) {
        struct candidate candidate = {names->pdata[i],
                                      compute_edit_distance(query, names->pdata[i])};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_by_distance);
    const struct candidate *sorted = (const struct candidate *)candidates->data;
    GString *list = g_string_new(nullptr);
    for (guint i = 0, listed_count = 0; i < candidates->len && listed_count < MAX_SUGGESTIONS; i++)
        if (i == 0 || compare_by_distance(&sorted[i - 1], &sorted[i]) != 0)
            g_string_append_printf(list, "%s%s", listed_count++ ? ", " : "", sorted[i].name);
    return g_string_free(list, FALSE);
}
