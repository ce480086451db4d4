#include "stall_list.h"

#include "common/base/compare.h"
#include "live_stall_format.h"
#include "reports/format/format.h"

enum {
    MAX_STALL_ROWS = 100,
};

static void stall_row_clear(void *data)
{
    struct stall_row *row = data;
    g_free(row->line);
    g_strfreev(row->detail_lines);
}

static void stall_row_unref(void *row)
{
    g_rc_box_release_full(row, stall_row_clear);
}

static void *stall_row_ref(const void *row, void *unused)
{
    return g_rc_box_acquire((void *)row);
}

void stall_list_init(struct stall_list *list, uint64_t start_ns)
{
    *list = (struct stall_list){g_ptr_array_new_with_free_func(stall_row_unref),
                                g_ptr_array_new_with_free_func(stall_row_unref), start_ns};
}

void stall_list_clear(struct stall_list *list)
{
    g_ptr_array_unref(list->finalized);
    g_ptr_array_unref(list->open);
}

static struct stall_row *stall_row_new(const struct stall_list *list,
                                       const struct snapshot *snapshot,
                                       const struct live_stall *stall)
{
    const struct finding *finding = stall->finding;
    g_autofree char *start_time = format_wall_clock(stall->range.start_ns);
    g_autofree char *summary = format_live_stall(stall);
    g_autofree char *details = format_live_stall_details(
        snapshot->trace, stall, (struct time_range){list->start_ns, snapshot->time_ns});
    struct stall_row row = {finding->loop->tid,
                            stall->range.start_ns,
                            finding->worst.kind,
                            finding->is_ongoing,
                            g_strdup_printf("%s %8s  %s%s", start_time,
                                            format_duration(finding->total_ns).text,
                                            finding->is_ongoing ? "ongoing: " : "", summary),
                            g_strsplit(g_strchomp(details), "\n", -1)};
    return g_rc_box_dup(sizeof row, &row);
}

static void add_rows(const struct stall_list *list, const struct snapshot *snapshot,
                     const GArray *stalls, GPtrArray *rows)
{
    for (guint i = stalls->len - MIN(stalls->len, MAX_STALL_ROWS); i < stalls->len; i++)
        g_ptr_array_insert(rows, 0, stall_row_new(list, snapshot, live_stalls_get(stalls, i)));
    g_ptr_array_set_size(rows, (int)MIN(rows->len, MAX_STALL_ROWS));
}

void stall_list_add(struct stall_list *list, const struct snapshot *snapshot)
{
    g_ptr_array_set_size(list->open, 0);
    add_rows(list, snapshot, snapshot->open, list->open);
    add_rows(list, snapshot, snapshot->finalized, list->finalized);
}

static int compare_start_times(const void *a, const void *b)
{
    return compare_descending((*(struct stall_row *const *)a)->start_ns,
                              (*(struct stall_row *const *)b)->start_ns);
}

GPtrArray *stall_list_copy_rows(const struct stall_list *list)
{
    GPtrArray *rows = g_ptr_array_copy(list->open, stall_row_ref, nullptr);
    g_ptr_array_extend(rows, list->finalized, stall_row_ref, nullptr);
    g_ptr_array_sort(rows, compare_start_times);
    return rows;
}

static gboolean is_same_stall(const void *a, const void *b)
{
    const struct stall_row *first = a;
    const struct stall_row *second = b;
    return first->tid == second->tid && first->start_ns == second->start_ns &&
           first->kind == second->kind;
}

bool stall_list_find_row(GPtrArray *rows, const struct stall_row *row, guint *index)
{
    return g_ptr_array_find_with_equal_func(rows, row, is_same_stall, index);
}
