#include "line_writer.h"

#include "reports/format/text_output.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    MAX_BUFFERED_BYTES = 1 << 20,
};

struct line_writer line_writer_new(int fd)
{
    return (struct line_writer){fd, g_string_new(nullptr)};
}

void line_writer_clear(struct line_writer *writer)
{
    g_string_free(writer->buffer, true);
}

void line_writer_printf(struct line_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = format_escaped(format, arguments);
    va_end(arguments);
    if (writer->buffer->len < MAX_BUFFERED_BYTES)
        g_string_append_printf(writer->buffer, "%s\n", line);
    else
        writer->dropped_count++;
    line_writer_flush(writer, 0);
}

/* O_NONBLOCK would affect other processes, so poll first and write at most PIPE_BUF bytes. */
void line_writer_flush(struct line_writer *writer, int timeout_ms)
{
    GString *buffer = writer->buffer;
    size_t offset = 0;
    while (offset < buffer->len &&
           poll(&(struct pollfd){writer->fd, POLLOUT, 0}, 1, timeout_ms) > 0) {
        ssize_t size = write(writer->fd, buffer->str + offset, MIN(buffer->len - offset, PIPE_BUF));
        writer->error = size < 0 ? errno : 0;
        if (size <= 0)
            break;
        offset += size;
    }
    g_string_erase(buffer, 0, (gssize)offset);
}
