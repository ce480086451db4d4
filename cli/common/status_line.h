/* Standard error. On a terminal it has one line of progress, which is rewritten in place. */
#pragma once

#include <glib.h>

void status_line_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void status_line_clear(void);

/* Clears the progress line, then prints a message with the prefix "loopscope: ". */
void status_line_print_message(const char *format, ...) G_GNUC_PRINTF(1, 2);
