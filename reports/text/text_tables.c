#include "text_tables.h"

#include "reports/format/format.h"
#include "reports/format/frame_format.h"
#include "reports/format/text_output.h"
#include "text_report.h"

enum {
    MAX_LOOPS = 16,
    MAX_CALLBACKS = 20,
};

/* If `histogram` holds wait times, `waits` tells which are upper bounds; otherwise it is NULL. */
static void add_percentiles(struct table *table, const struct histogram *histogram,
                            const struct call_times *waits)
{
    static const unsigned percents[] = {50, 99, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        table_add_cell(table, "%s%s", waits && call_times_is_bound(waits, percents[i]) ? "<" : "",
                       format_percentile(histogram, percents[i]).text);
}

void table_add_call_times(struct table *table, const struct call_times *times)
{
    table_add_cell(table, "%s", format_count(times->run.count).text);
    add_percentiles(table, &times->wait, times);
    add_percentiles(table, &times->run, nullptr);
}

static void print_after_blank_line(struct table *table, FILE *out)
{
    fputc('\n', out);
    table_finish(table, out);
}

static void print_loops(FILE *out, const struct analysis *analysis)
{
    struct table *table = table_new("lrrrrr");
    table_add_row(table, (const char *[]){"Loop in", "pid", "tid", "observed", "busy", "stalls"});
    for (guint i = 0; i < MIN(analysis->loops->len, MAX_LOOPS); i++) {
        const struct loop_summary *summary = analysis_get_loop(analysis, i);
        const struct activity *activity = &summary->activity;
        table_add_cell(table, "%s", summary->loop->process_name);
        table_add_cell(table, "%u", summary->loop->pid);
        table_add_cell(table, "%u", summary->loop->tid);
        table_add_cell(table, "%s", format_duration(activity->busy_ns + activity->polling_ns).text);
        table_add_cell(table, "%.1f%%", 100 * activity_get_utilisation(activity));
        table_add_cell(table, "%s", format_count(summary->stalls.count).text);
    }
    print_after_blank_line(table, out);
    text_print_omitted_count(out, "", analysis->loops->len, MAX_LOOPS, "loops");
}

static void print_phases(FILE *out, const struct analysis *analysis)
{
    struct table *table = table_new("lrrrrr");
    table_add_row(table, (const char *[]){"Phase", "turns", "total", "p50", "p99", "max"});
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const struct histogram *passes = &analysis->phases[phase];
        if (passes->count == 0)
            continue;
        table_add_cell(table, "%s", get_phase_name(phase));
        table_add_cell(table, "%s", format_count(passes->count).text);
        table_add_cell(table, "%s", format_duration(passes->total_ns).text);
        add_percentiles(table, passes, nullptr);
    }
    print_after_blank_line(table, out);
}

static void print_queues(FILE *out, const struct analysis *analysis)
{
    struct table *table = table_new("lrrrrrrr");
    table_add_row(table, (const char *[]){"Queue", TIME_HEADINGS});
    for (int queue = 0; queue < QUEUE_COUNT; queue++) {
        if (analysis->queues[queue].run.count == 0)
            continue;
        table_add_cell(table, "%s", get_queue_name(queue));
        table_add_call_times(table, &analysis->queues[queue]);
    }
    print_after_blank_line(table, out);
}

static void print_callbacks(FILE *out, const struct analysis *analysis)
{
    struct table *table = table_new("llrrrrrrrl");
    guint count = 0;
    bool has_bound = false;
    table_add_row(table, (const char *[]){"Callback", "queue", TIME_HEADINGS, "defined at"});
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        if (callback->times.run.count == 0 || count++ >= MAX_CALLBACKS)
            continue;
        g_autofree char *location = format_short_location(callback->frame);
        table_add_cell(table, "%s", frame_get_label(callback->frame));
        table_add_cell(table, "%s", get_queue_name(callback->queue));
        table_add_call_times(table, &callback->times);
        has_bound |= call_times_is_bound(&callback->times, 50);
        table_add_cell(table, "%s", location);
    }
    print_after_blank_line(table, out);
    text_print_omitted_count(out, "", count, MAX_CALLBACKS, "callbacks");
    if (has_bound)
        print_line(out, "A wait marked < is an upper bound: the arrival itself was not seen.");
}

static void print_jobs(FILE *out, const struct analysis *analysis)
{
    struct table *table = nullptr;
    guint count = 0;
    for (guint i = 0; i < analysis->callbacks->len; i++) {
        const struct callback *callback = analysis->callbacks->pdata[i];
        if (callback->pool_working.count == 0 || count++ >= MAX_CALLBACKS)
            continue;
        if (!table) {
            table = table_new("lrrrrrrrrr");
            table_add_row(table,
                          (const char *[]){"Pool job of", "queued p50", "p99", "max", "work p50",
                                           "p99", "max", "wait p50", "p99", "max"});
        }
        table_add_cell(table, "%s", frame_get_label(callback->frame));
        add_percentiles(table, &callback->pool_queued, nullptr);
        add_percentiles(table, &callback->pool_working, nullptr);
        add_percentiles(table, &callback->times.wait, &callback->times);
    }
    if (table)
        print_after_blank_line(table, out);
    text_print_omitted_count(out, "", count, MAX_CALLBACKS, "callbacks");
}

void text_print_tables(FILE *out, const struct analysis *analysis)
{
    if (analysis->loops->len > 0)
        print_loops(out, analysis);
    if (analysis->call_count == 0)
        return;
    print_phases(out, analysis);
    print_queues(out, analysis);
    print_callbacks(out, analysis);
    print_jobs(out, analysis);
}
