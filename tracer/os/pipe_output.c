#include "pipe_output.h"

#include "common/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum {
    POLL_TIMEOUT_MS = 50,
    MAX_POLL_TIMEOUTS = 10 * SECOND / MS / POLL_TIMEOUT_MS,
    MAX_POLL_TIMEOUTS_IF_INTERRUPTED = MAX_POLL_TIMEOUTS / 10,
};

/* Counts poll timeouts, not elapsed time, to exclude time during which the tracer is stopped. */
static bool wait_until_writable(int fd, int *timeout_count)
{
    sigset_t pending;
    sigpending(&pending);
    *timeout_count += poll(&(struct pollfd){fd, POLLOUT, 0}, 1, POLL_TIMEOUT_MS) == 0;
    errno = ETIMEDOUT;
    bool is_interrupted = sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
    return *timeout_count < (is_interrupted ? MAX_POLL_TIMEOUTS_IF_INTERRUPTED : MAX_POLL_TIMEOUTS);
}

static ssize_t write_all(void *cookie, const char *bytes, size_t size)
{
    int fd = GPOINTER_TO_INT(cookie);
    size_t offset = 0;
    for (int timeout_count = 0; offset < size;) {
        ssize_t written = write(fd, bytes + offset, size - offset);
        if (written < 0 && (errno != EAGAIN || !wait_until_writable(fd, &timeout_count)))
            break;
        if (written > 0) {
            offset += written;
            timeout_count = 0;
        }
    }
    return (ssize_t)offset;
}

static int close_pipe(void *cookie)
{
    return close(GPOINTER_TO_INT(cookie));
}

FILE *pipe_output_open(const char *path)
{
    int fd;
    for (int timeout_count = 0; (fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK)) < 0;)
        if (errno != ENXIO || !wait_until_writable(-1, &timeout_count))
            return nullptr;
    return fopencookie(GINT_TO_POINTER(fd), "w",
                       (cookie_io_functions_t){.write = write_all, .close = close_pipe});
}
