/* Whole-file reads and writes, each as one pool job. */
#include "job.h"

#include <fcntl.h>
#include <loopscope/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MIN_READ_BYTES = 4096,
};

struct file_job {
    struct job job;
    int flags;
    int status;
    size_t size;      /* of the input, or of the output once it is read */
    const char *path; /* stored after `input` */
    char input[];
};

/* The size on disk is only a hint: a file may grow, and those in /proc report none. */
static int read_all(struct file_job *file, int fd)
{
    struct stat info;
    size_t capacity = 0;
    size_t size_hint = fstat(fd, &info) == 0 ? (size_t)info.st_size : 0;
    for (;;) {
        if (file->size == capacity) {
            capacity = capacity ? 2 * capacity : size_hint + MIN_READ_BYTES;
            char *resized = realloc(file->job.output, capacity);
            if (!resized)
                return UV_ENOMEM;
            file->job.output = resized;
        }
        char *end = (char *)file->job.output + file->size;
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, end, capacity - file->size));
        if (count <= 0) {
            *end = '\0';
            return count < 0 ? -errno : 0;
        }
        file->size += count;
    }
}

static int write_all(const struct file_job *file, int fd)
{
    for (size_t written_bytes = 0; written_bytes < file->size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(fd, file->input + written_bytes, file->size - written_bytes));
        if (count < 0)
            return -errno;
        written_bytes += count;
    }
    return 0;
}

static void transfer_file(struct job *job)
{
    struct file_job *file = CONTAINER_OF(job, struct file_job, job);
    int fd = TEMP_FAILURE_RETRY(open(file->path, file->flags | O_CLOEXEC, 0666));
    if (fd < 0) {
        file->status = -errno;
        return;
    }
    file->status = file->flags == O_RDONLY ? read_all(file, fd) : write_all(file, fd);
    if (close(fd) != 0 && file->status == 0)
        file->status = -errno;
}

static void invoke_file_callback(struct job *job, ls_loop *loop)
{
    const struct file_job *file = CONTAINER_OF(job, struct file_job, job);
    const char *data = file->status == 0 ? job->output : nullptr;
    ((ls_file_callback)job->task->call.function)(loop, file->status, data, data ? file->size : 0,
                                                 job->task->arg);
}

static int submit_file_job(ls_loop *loop, const char *path, int flags, const void *data,
                           size_t size, native_function traced_function, struct request done)
{
    if (!path || !done.function || (size && !data) || size > SSIZE_MAX)
        return UV_EINVAL;
    size_t path_size = strlen(path) + 1;
    struct file_job *file = malloc(sizeof *file + size + path_size);
    if (!file)
        return UV_ENOMEM;
    *file = (struct file_job){{.work = transfer_file, .invoke_callback = invoke_file_callback},
                              .flags = flags,
                              .size = size};
    if (size)
        memcpy(file->input, data, size);
    file->path = memcpy(file->input + size, path, path_size);
    return ls__job_submit(loop, &file->job, traced_function, done);
}

int(ls_read_file)(ls_loop *loop, const char *path, ls_file_callback done, void *arg)
{
    return submit_file_job(loop, path, O_RDONLY, nullptr, 0, (native_function)ls_read_file,
                           REQUEST(done, arg));
}

int(ls_write_file)(ls_loop *loop, const char *path, const void *data, size_t size,
                   ls_file_callback done, void *arg)
{
    return submit_file_job(loop, path, O_WRONLY | O_CREAT | O_TRUNC, data, size,
                           (native_function)ls_write_file, REQUEST(done, arg));
}

int(ls_append_file)(ls_loop *loop, const char *path, const void *data, size_t size,
                    ls_file_callback done, void *arg)
{
    return submit_file_job(loop, path, O_WRONLY | O_CREAT | O_APPEND, data, size,
                           (native_function)ls_append_file, REQUEST(done, arg));
}
