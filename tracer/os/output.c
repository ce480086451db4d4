#include "output.h"

#include "pipe_output.h"
#include "sudo_user.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_SUFFIX ".part-"

static int open_temporary_file(struct output *output)
{
    g_autofree char *temporary_path = g_strconcat(output->path, TEMPORARY_SUFFIX "XXXXXX", nullptr);
    int fd = mkostemp(temporary_path, O_CLOEXEC);
    output->temporary_path = fd >= 0 ? g_steal_pointer(&temporary_path) : nullptr;
    return fd;
}

/* Falls back to a named file, because network file systems do not support O_TMPFILE. */
static int open_unnamed(struct output *output)
{
    g_autofree char *directory = g_path_get_dirname(output->path);
    int fd = open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);
    output->is_unnamed = fd >= 0;
    return fd >= 0 ? fd : open_temporary_file(output);
}

static bool is_locked_by_other_process(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* A new trace is written directly to output->path, so that it is there even after SIGKILL. */
static int open_new(struct output *output, bool is_recording)
{
    if (!is_recording)
        return open_unnamed(output);
    int fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    output->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (is_locked_by_other_process(fd)) {
        close(fd);
        return -1;
    }
    output->temporary_path = g_strdup(output->path);
    return fd;
}

/* Takes ownership of `existing`, whose successful open proves write permission. */
static int open_replacement(struct output *output, int existing, bool is_recording)
{
    char real[PATH_MAX]; /* replace what a link points to, not the link */
    output->lock_fd = existing;
    if ((is_recording && is_locked_by_other_process(existing)) || !realpath(output->path, real))
        return -1;
    g_free(output->path);
    output->path = g_strdup(real);
    return is_recording ? open_temporary_file(output) : open_unnamed(output);
}

static FILE *open_file(struct output *output, bool is_recording)
{
    struct stat existing;
    int fd;
    if (lstat(output->path, &existing) != 0)
        fd = errno == ENOENT && *output->path ? open_new(output, is_recording) : -1;
    else if (stat(output->path, &existing) != 0)
        return nullptr;
    else if (is_recording && S_ISFIFO(existing.st_mode))
        return pipe_output_open(output->path);
    else if ((fd = open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY)) >= 0 &&
             S_ISREG(existing.st_mode) && existing.st_nlink > 0)
        fd = open_replacement(output, fd, is_recording);
    return fd < 0 ? nullptr : fdopen(fd, "w");
}

static void ignore_signal(int number)
{
}

/* A launched command would inherit SIG_IGN, whereas exec resets a handler. */
void output_catch_file_size_signal(void)
{
    if (signal(SIGXFSZ, ignore_signal) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

static struct output *output_new(const char *path, bool is_recording, GError **error)
{
    g_autoptr(output_t) output = g_new(struct output, 1);
    *output = (struct output){.path = g_strdup(path), .lock_fd = -1};
    output_catch_file_size_signal();
    switch_fs_credentials();
    output->file = open_file(output, is_recording);
    restore_fs_credentials();
    if (output->file)
        return g_steal_pointer(&output);
    if (errno == EWOULDBLOCK)
        set_error(error, FAILURE_INPUT, "cannot write %s: another recording has locked it", path);
    else
        output_set_error(path, FAILURE_INPUT, error);
    return nullptr;
}

struct output *output_open(const char *path, GError **error)
{
    return output_new(path, false, error);
}

struct output *output_open_recording(const char *path, GError **error)
{
    return output_new(path, true, error);
}

bool output_set_error(const char *path, enum failure_kind kind, GError **error)
{
    return errno == ETIMEDOUT
               ? set_error(error, kind, "cannot write %s: timed out waiting for a reader", path)
               : set_errno_error(error, kind, "cannot write %s", path);
}

bool output_check(const char *path, GError **error)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && S_ISFIFO(existing.st_mode))
        return true; /* a trial open would send end of file to the reader */
    g_autoptr(output_t) trial = output_open(path, error);
    return trial != nullptr;
}

char *output_create_anonymous_file(int *fd, GError **error)
{
    g_autofree char *name = g_build_filename(g_get_tmp_dir(), "loopscope-XXXXXX", nullptr);
    switch_fs_credentials();
    if ((*fd = mkostemp(name, O_CLOEXEC)) >= 0)
        unlink(name);
    else /* as in a container whose files are all read-only */
        *fd = memfd_create("trace", MFD_CLOEXEC);
    restore_fs_credentials();
    if (*fd < 0)
        set_errno_error(error, FAILURE_TRACING, "cannot create a temporary file for the trace");
    return *fd < 0 ? nullptr : g_strdup_printf("/proc/self/fd/%d", *fd);
}

/* linkat() cannot replace a file, so an existing path needs a temporary name and rename(). */
static bool link_unnamed_file(struct output *output)
{
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", fileno(output->file));
    g_autofree char *temporary_path =
        g_strdup_printf("%s" TEMPORARY_SUFFIX "%06x", output->path, g_random_int() >> 8);
    if (linkat(AT_FDCWD, self, AT_FDCWD, output->path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (errno != EEXIST || linkat(AT_FDCWD, self, AT_FDCWD, temporary_path, AT_SYMLINK_FOLLOW) != 0)
        return false;
    output->temporary_path = g_steal_pointer(&temporary_path);
    return true;
}

/* The target may have removed or replaced the temporary file. */
static bool is_temporary_file_removed(struct output *output)
{
    struct stat opened;
    struct stat named;
    if (!output->temporary_path || !output->file || fstat(fileno(output->file), &opened) != 0 ||
        (stat(output->temporary_path, &named) == 0 && named.st_ino == opened.st_ino))
        return false;
    g_clear_pointer(&output->temporary_path, g_free);
    return true;
}

static bool commit_file(struct output *output)
{
    return fflush(output->file) == 0 && !ferror(output->file) &&
           (!output->is_unnamed || link_unnamed_file(output)) &&
           fclose(g_steal_pointer(&output->file)) == 0 &&
           (!output->temporary_path || rename(output->temporary_path, output->path) == 0);
}

bool output_commit(struct output *output, GError **error)
{
    switch_fs_credentials();
    bool is_lost = is_temporary_file_removed(output);
    bool is_done = !is_lost && commit_file(output);
    restore_fs_credentials();
    if (is_lost)
        return set_error(error, FAILURE_INPUT, "%s was removed while it was being written",
                         output->path);
    if (!is_done)
        return output_set_error(output->path, FAILURE_INPUT, error);
    g_clear_pointer(&output->temporary_path, g_free);
    return true;
}

char *output_keep_temporary_file(struct output *output)
{
    return g_steal_pointer(&output->temporary_path);
}

void output_free(struct output *output)
{
    if (!output)
        return;
    switch_fs_credentials();
    if (!is_temporary_file_removed(output) && output->temporary_path)
        unlink(output->temporary_path);
    restore_fs_credentials();
    if (output->file) {
        __fpurge(output->file);
        fclose(output->file);
    }
    if (output->lock_fd >= 0)
        close(output->lock_fd);
    g_free(output->temporary_path);
    g_free(output->path);
    g_free(output);
}
