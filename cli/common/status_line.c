#include "status_line.h"

#include "reports/format/text_output.h"

#include <stdio.h>
#include <unistd.h>

static bool is_shown;

void status_line_show(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%s\033[K", text);
    is_shown = true;
}

void status_line_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

void status_line_print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = format_escaped(format, arguments);
    va_end(arguments);
    status_line_clear();
    fprintf(stderr, "loopscope: %s\n", text);
}
