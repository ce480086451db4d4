#pragma once

#include <glib.h>
#include <stdio.h>

/* Returns a copy of `text` with control characters and invalid UTF-8 as \xNN escapes. */
char *escape_control_characters(const char *text);
char *format_escaped(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* Prints the formatted text through escape_control_characters(), then a newline. */
void print_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints `text` escaped, and wrapped at 100 columns. */
void print_paragraph(FILE *out, const char *text);

/* Like print_paragraph(), with a hanging indent. */
void print_list_item(FILE *out, const char *text);
