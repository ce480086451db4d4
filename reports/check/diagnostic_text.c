/* A diagnostic_report as compiler-style text. */
#include "diagnostic_report.h"

#include "reports/format/text_output.h"

static G_GNUC_PRINTF(2, 3) void append_line(GString *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = format_escaped(format, arguments);
    va_end(arguments);
    g_string_append_printf(lines, "%s\n", escaped);
}

static char *format_message_location(const struct located_message *message)
{
    if (message->file && message->line && message->column)
        return g_strdup_printf("%s:%u:%u", message->file, message->line, message->column);
    return message->file && message->line ? g_strdup_printf("%s:%u", message->file, message->line)
                                          : g_strdup(message->file ?: "loopscope");
}

char *format_diagnostic(const struct diagnostic *diagnostic)
{
    static const char *const labels[] = {
        [SEVERITY_ERROR] = "error",
        [SEVERITY_INCONCLUSIVE] = "error",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_ALLOWED] = "note",
    };
    g_autofree char *location = format_message_location(&diagnostic->message);
    GString *lines = g_string_new(nullptr);
    append_line(lines, "%s: %s: %s [%s]", location, labels[diagnostic->severity],
                diagnostic->message.text, diagnostic->rule);
    if (diagnostic->source_line)
        append_line(lines, "%5u | %s", diagnostic->message.line, diagnostic->source_line);
    for (guint i = 0; i < diagnostic->notes->len; i++) {
        const struct located_message *note =
            &g_array_index(diagnostic->notes, struct located_message, i);
        g_autofree char *note_location =
            note->file ? format_message_location(note) : g_strdup(location);
        append_line(lines, "%s: note: %s", note_location, note->text);
    }
    return g_string_free(lines, false);
}

static void print_body(FILE *out, const struct diagnostic_report *report, bool only_warnings)
{
    for (guint i = 0; i < report->diagnostics->len; i++) {
        const struct diagnostic *diagnostic = report->diagnostics->pdata[i];
        if (only_warnings && diagnostic->severity != SEVERITY_WARNING)
            continue;
        g_autofree char *text = format_diagnostic(diagnostic);
        fprintf(out, "%s\n", text);
    }
    for (guint i = 0; i < report->caveats->len; i++)
        print_paragraph(out, report->caveats->pdata[i]);
}

void diagnostic_report_print_warnings(FILE *out, const struct diagnostic_report *report)
{
    print_body(out, report, true);
}

void diagnostic_report_print_text(FILE *out, const struct diagnostic_report *report)
{
    print_body(out, report, false);
    print_line(out, "%s: %s: %s", report->tool, diagnostic_report_get_verdict(report),
               report->headline);
}
