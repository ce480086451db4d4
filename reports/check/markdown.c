/* A diagnostic_report as Markdown, for a CI job summary or a merge request. */
#include "diagnostic_report.h"
#include "reports/format/text_output.h"

#include <string.h>

enum {
    MAX_DIAGNOSTICS = 50, /* such pages have a size limit */
};

static void print_escaped(FILE *out, const char *text)
{
    g_autofree char *printable = escape_control_characters(text);
    for (const char *cursor = printable; *cursor; cursor++) {
        if (strchr("<>&", *cursor))
            fputs(*cursor == '<' ? "&lt;" : *cursor == '>' ? "&gt;" : "&amp;", out);
        else
            fprintf(out, strchr("\\`*_[]|~#!$@", *cursor) ? "\\%c" : "%c", *cursor);
    }
}

static void print_row(FILE *out, const struct diagnostic *diagnostic)
{
    static const char *const results[] = {
        [SEVERITY_ERROR] = "**failed**",
        [SEVERITY_INCONCLUSIVE] = "**no verdict**",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_ALLOWED] = "allowed",
    };
    fprintf(out, "| %s | %s | ", results[diagnostic->severity], diagnostic->rule);
    print_escaped(out, diagnostic->message.file ?: "");
    if (diagnostic->message.line)
        fprintf(out, ":%u", diagnostic->message.line);
    if (diagnostic->message.column)
        fprintf(out, ":%u", diagnostic->message.column);
    fputs(" | ", out);
    print_escaped(out, diagnostic->message.text);
    fputs(" |\n", out);
}

/* Uses an indented code block: unlike a fenced one, no content can terminate it. */
static void print_details(FILE *out, const struct diagnostic *diagnostic)
{
    g_autofree char *text = format_diagnostic(diagnostic);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    fputc('\n', out);
    for (char **line = lines; *line; line++)
        fprintf(out, "    %s\n", *line);
}

static void print_diagnostics(FILE *out, const struct diagnostic_report *report)
{
    guint shown_count = MIN(report->diagnostics->len, MAX_DIAGNOSTICS);
    if (shown_count)
        fputs("\n| Result | Rule | Where | What |\n|---|---|---|---|\n", out);
    for (guint i = 0; i < shown_count; i++)
        print_row(out, report->diagnostics->pdata[i]);
    if (shown_count < report->diagnostics->len)
        fprintf(out, "\nThe log has %u more.\n", report->diagnostics->len - shown_count);
    for (guint i = 0; i < shown_count; i++) {
        const struct diagnostic *diagnostic = report->diagnostics->pdata[i];
        if (diagnostic->severity == SEVERITY_ERROR && diagnostic->notes->len)
            print_details(out, diagnostic);
    }
}

void diagnostic_report_print_markdown(FILE *out, const struct diagnostic_report *report)
{
    fprintf(out, "## %s: %s\n\n", report->tool, diagnostic_report_get_verdict(report));
    print_escaped(out, report->headline);
    fputc('\n', out);
    print_diagnostics(out, report);
    for (guint i = 0; i < report->caveats->len; i++) {
        fputc('\n', out);
        print_escaped(out, report->caveats->pdata[i]);
        fputc('\n', out);
    }
}
