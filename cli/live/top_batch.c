/* top without a terminal: prints one line for each interval, ending with its worst stall. */
#include "top.h"

#include "reports/format/format.h"
#include "reports/live/interval_tables.h"
#include "reports/live/live_stall_format.h"

struct printer {
    struct top *top;
    char *worst; /* NULL if the interval has had no stall */
    uint64_t worst_ns;
};

static void on_signal(int signal, void *data)
{
    struct top *top = ((struct printer *)data)->top;
    g_autofree char *message = signal == SIGUSR1 ? top_write_trace(top) : nullptr;
    if (message)
        live_session_print_message(&top->session, "%s", message);
}

static void record_worst_stall(struct printer *printer, const struct live_stall *stall)
{
    const struct finding *finding = stall->finding;
    g_autofree char *description = format_live_stall(stall);
    g_free(printer->worst);
    printer->worst_ns = finding->total_ns;
    printer->worst = g_strdup_printf("  %s%s %s", finding->is_ongoing ? "ongoing: " : "",
                                     format_duration(finding->total_ns).text, description);
}

static void print_row(struct printer *printer)
{
    g_autofree char *row = format_interval_row(&printer->top->interval);
    g_autofree char *worst = g_steal_pointer(&printer->worst);
    line_writer_printf(&printer->top->session.out, "%s%s", row, worst ?: "");
    printer->worst_ns = 0;
    top_start_next_interval(printer->top);
}

static void on_snapshot(const struct snapshot *snapshot, void *data)
{
    struct printer *printer = data;
    const struct live_stall *ongoing = snapshot_find_ongoing_stall(snapshot);
    for (guint i = 0; i < snapshot->finalized->len; i++)
        if (live_stalls_get(snapshot->finalized, i)->finding->total_ns > printer->worst_ns)
            record_worst_stall(printer, live_stalls_get(snapshot->finalized, i));
    if (!top_fill_interval(printer->top, snapshot))
        return;
    if (ongoing && ongoing->finding->total_ns > printer->worst_ns)
        record_worst_stall(printer, ongoing);
    print_row(printer);
}

void top_run_batch(struct top *top, GError **error)
{
    struct printer printer = {top};
    g_autofree char *heading = format_interval_heading();
    line_writer_printf(&top->session.out, "%s", heading);
    live_session_run(&top->session,
                     (struct live_session_handlers){on_snapshot, on_signal, .data = &printer},
                     error);
    if (printer.worst || top->interval.end_ns > top->interval.start_ns)
        print_row(&printer);
}
