#include "target_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* `path` is resolved once, so the file that is checked is the one that is opened. */
int target_file_open(const char *path)
{
    char link[32];
    struct stat file;
    int path_fd = open(path, O_PATH | O_CLOEXEC);
    if (path_fd < 0)
        return -1;
    snprintf(link, sizeof link, "/proc/self/fd/%d", path_fd);
    errno = ENOEXEC;
    int fd = fstat(path_fd, &file) == 0 && S_ISREG(file.st_mode)
                 ? open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK) /* a lease could block */
                 : -1;
    close(path_fd);
    return fd;
}
