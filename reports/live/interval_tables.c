#include "interval_tables.h"

#include "live_stall_format.h"
#include "reports/format/format.h"
#include "reports/format/frame_format.h"
#include "reports/text/text_tables.h"

enum {
    MAX_ROWS = 100,
    MAX_NAME_CHARACTERS = 32,
};

#define ROW_FORMAT "%-8s %5s %6s %10s %9s %9s %9s %9s %6s %5s"

const char *get_sort_key_name(enum sort_key sort_key)
{
    static const char *const names[] = {
        [SORT_KEY_MAX_RUN] = "longest run",
        [SORT_KEY_TOTAL_RUN] = "total run",
        [SORT_KEY_MAX_WAIT] = "longest wait",
        [SORT_KEY_CALLS] = "calls",
    };
    return names[sort_key];
}

static double compute_percent(const struct loop_times *times, uint64_t part_ns)
{
    return 100 * loop_times_get_fraction(times, part_ns);
}

static char *format_phase_percentages(const struct loop_times *times)
{
    GString *text = g_string_new(nullptr);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        if (times->phase_ns[phase])
            g_string_append_printf(text, "  %s %.1f%%", get_phase_name(phase),
                                   compute_percent(times, times->phase_ns[phase]));
    return g_string_free(text, false);
}

static GStrv format_loop_table(const GList *loops)
{
    struct table *table = table_new("lrrrl");
    table_add_row(table, (const char *[]){"Loop in", "pid", "tid", "busy", "  phases"});
    for (int i = 0; loops && i < MAX_ROWS; i++, loops = loops->next) {
        const struct loop_totals *loop = loops->data;
        g_autofree char *phases = format_phase_percentages(&loop->times);
        table_add_cell(table, "%s", loop->process_name);
        table_add_cell(table, "%u", loop->pid);
        table_add_cell(table, "%u", loop->tid);
        table_add_cell(table, "%.1f%%", compute_percent(&loop->times, loop->times.busy_ns));
        table_add_cell(table, "%s", phases);
    }
    return table_finish_as_lines(table);
}

static GStrv format_queue_table(const struct snapshot_totals *interval)
{
    struct table *table = table_new("lrrrrrrrrr");
    table_add_row(table, (const char *[]){"Queue", "depth", "now", TIME_HEADINGS});
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        if (!interval->queues[queue].run.count && !interval->waiting[queue])
            continue;
        table_add_cell(table, "%s", get_queue_name(queue));
        table_add_cell(table, "%.2f", snapshot_totals_get_queue_depth(interval, queue));
        table_add_cell(table, "%s", format_count(interval->waiting[queue]).text);
        table_add_call_times(table, &interval->queues[queue]);
    }
    return table_finish_as_lines(table);
}

static char *truncate_text(const char *text, long max_characters)
{
    if (g_utf8_strlen(text, -1) <= max_characters)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, max_characters - 3);
    return g_strconcat(start, "...", nullptr);
}

static GStrv format_callback_table(const struct top_callbacks *top_callbacks,
                                   enum sort_key sort_key)
{
    g_autoptr(GList) ranked = top_callbacks_sort(top_callbacks, sort_key);
    const GList *link = ranked;
    struct table *table = table_new("llrrrrl");
    table_add_row(table, (const char *[]){"Callback", "queue", "calls", "run max", "total",
                                          "wait max", "defined at"});
    for (int i = 0; link && i < MAX_ROWS; i++, link = link->next) {
        const struct top_callback *callback = link->data;
        const uint64_t *values = callback->values;
        g_autofree char *location = format_short_location(&callback->frame);
        g_autofree char *name =
            truncate_text(frame_get_label(&callback->frame), MAX_NAME_CHARACTERS);
        table_add_cell(table, "%s", name);
        table_add_cell(table, "%s", get_queue_name(callback->queue));
        table_add_cell(table, "%s", format_count(values[SORT_KEY_CALLS]).text);
        table_add_cell(table, "%s", format_duration(values[SORT_KEY_MAX_RUN]).text);
        table_add_cell(table, "%s", format_duration(values[SORT_KEY_TOTAL_RUN]).text);
        table_add_cell(table, "%s%s", callback->wait_is_bound ? "<" : "",
                       values[SORT_KEY_MAX_WAIT] ? format_duration(values[SORT_KEY_MAX_WAIT]).text
                                                 : "-");
        table_add_cell(table, "%s", location);
    }
    return table_finish_as_lines(table);
}

struct interval_tables interval_tables_create(const struct snapshot_totals *interval,
                                              const struct top_callbacks *top_callbacks)
{
    g_autoptr(GList) loops = snapshot_totals_list_loops(interval);
    g_autofree char *time = format_wall_clock(interval->end_ns);
    GString *summary = g_string_new(time);
    g_string_append(summary, "  ");
    append_count(summary, g_list_length(loops), "loop", "");
    struct interval_tables tables = {
        g_string_free(summary, false),
        loop_times_get_fraction(&interval->times, interval->times.busy_ns),
        format_phase_percentages(&interval->times),
        loops && loops->next ? format_loop_table(loops) : nullptr, format_queue_table(interval)};
    for (int sort_key = 0; sort_key < SORT_KEY_COUNT; sort_key++)
        tables.callbacks[sort_key] = format_callback_table(top_callbacks, sort_key);
    return tables;
}

void interval_tables_clear(struct interval_tables *tables)
{
    g_free(tables->summary);
    g_free(tables->phases);
    g_strfreev(tables->loops);
    g_strfreev(tables->queues);
    for (int sort_key = 0; sort_key < SORT_KEY_COUNT; sort_key++)
        g_strfreev(tables->callbacks[sort_key]);
}

char *format_interval_heading(void)
{
    return g_strdup_printf(ROW_FORMAT, "time", "loops", "busy", "calls", "wait p50", "wait p99",
                           "wait max", "run max", "stalls", "lost");
}

/* Omits the space before the unit, so that a row can be split on whitespace. */
static struct short_string format_percentile_cell(const struct histogram *histogram,
                                                  unsigned percent)
{
    struct short_string cell = format_percentile(histogram, percent);
    char *space = strchr(cell.text, ' ');
    if (space)
        memmove(space, space + 1, strlen(space));
    return cell;
}

char *format_interval_row(const struct snapshot_totals *interval)
{
    g_autoptr(GList) loops = snapshot_totals_list_loops(interval);
    g_autofree char *time = format_wall_clock(interval->end_ns);
    g_autofree char *busy =
        g_strdup_printf("%.1f%%", compute_percent(&interval->times, interval->times.busy_ns));
    struct call_times totals = {};
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        call_times_merge(&totals, &interval->queues[queue]);
    char *row = g_strdup_printf(
        ROW_FORMAT, time, format_count(g_list_length(loops)).text, busy,
        format_count(totals.run.count).text, format_percentile_cell(&totals.wait, 50).text,
        format_percentile_cell(&totals.wait, 99).text,
        format_percentile_cell(&totals.wait, 100).text,
        format_percentile_cell(&totals.run, 100).text, format_count(interval->stall_count).text,
        format_count(interval->lost_event_count).text);
    call_times_clear(&totals);
    return row;
}
