/* A buffered line writer that does not block on a full or unread descriptor. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct line_writer {
    int fd;
    GString *buffer;
    int error;              /* errno of the last write, or 0 */
    uint64_t dropped_count; /* lines dropped because the buffer was full */
};

struct line_writer line_writer_new(int fd);
void line_writer_clear(struct line_writer *writer);

/* Escapes control characters, appends a newline, and writes as much as possible. */
void line_writer_printf(struct line_writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Writes the buffer to writer->fd. Returns when it is empty, when write() fails, or when fd has not
 * been writable for `timeout_ms`.
 */
void line_writer_flush(struct line_writer *writer, int timeout_ms);
