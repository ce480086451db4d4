/* Formats callbacks, frames and their locations. The caller frees each string that is not const. */
#pragma once

#include "analyzer/model/callbacks.h"

/* "timer", "new connection" */
const char *get_callback_noun(enum queue queue, enum source source);
const char *get_callback_plural_noun(enum queue queue, enum source source);

/* As in "timer heartbeat". */
char *format_callback(const struct callback *callback);

/* The label of a callback's frame; for an async function, "handle at app.js:12", its `await`. */
char *format_callback_name(const struct frame *frame);

/* "on_read (server.c:12)" */
char *format_frame(const struct frame *frame);

/* "file:line", with ":column" on a long line; or the module if there is no debug information. */
char *format_location(const struct frame *frame);
char *format_short_location(const struct frame *frame);
