#include "undecided.h"

static bool is_same_line(const struct source_site *a, const struct source_site *b)
{
    return a == b || (a && b && a->file == b->file && a->line == b->line);
}

void undecided_add_reason(GArray *reasons, struct undecided_reason reason)
{
    for (guint i = 0; i < reasons->len; i++) {
        const struct undecided_reason *other = &g_array_index(reasons, struct undecided_reason, i);
        if (other->kind == reason.kind && is_same_line(other->site, reason.site))
            return;
    }
    g_array_append_val(reasons, reason);
}
