#include "text_output.h"

enum {
    LINE_COLUMNS = 100,
};

char *escape_control_characters(const char *text)
{
    GString *escaped = g_string_new(nullptr);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && g_unichar_isprint(character)) {
            g_string_append_unichar(escaped, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(escaped, "\\x%02x", (guchar)*text++);
        }
    }
    return g_string_free(escaped, FALSE);
}

char *format_escaped(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return escape_control_characters(text);
}

void print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *escaped = format_escaped(format, arguments);
    va_end(arguments);
    fprintf(out, "%s\n", escaped);
}

static void print_wrapped(FILE *out, const char *text, const char *line_break, long max_columns)
{
    g_autofree char *escaped = escape_control_characters(text);
    g_auto(GStrv) words = g_strsplit(escaped, " ", -1);
    long column = 0;
    for (char **word = words; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        gboolean fits = column + 1 + width <= max_columns;
        fprintf(out, "%s%s", column == 0 ? "" : fits ? " " : line_break, *word);
        column = (column && fits ? column + 1 : 0) + width;
    }
    fputc('\n', out);
}

void print_paragraph(FILE *out, const char *text)
{
    print_wrapped(out, text, "\n", LINE_COLUMNS);
}

void print_list_item(FILE *out, const char *text)
{
    fputs("  ", out);
    print_wrapped(out, text, "\n    ", LINE_COLUMNS - 4);
}
