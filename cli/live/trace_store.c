/* The store manages only regular files whose names match its prefix and timestamp pattern. */
#include "trace_store.h"

#include "tracer/os/output.h"
#include "tracer/os/sudo_user.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIMESTAMP_FORMAT "-%Y%m%dT%H%M%S.%fZ.trace"
#define TIMESTAMP_PATTERN "^-[0-9]{8}T[0-9]{6}\\.[0-9]{6}Z\\.trace\\z"

bool trace_store_prepare(const struct trace_store *store, GError **error)
{
    switch_fs_credentials();
    bool is_ready = g_mkdir_with_parents(store->directory, 0700) == 0 &&
                    faccessat(AT_FDCWD, store->directory, W_OK | X_OK, AT_EACCESS) == 0;
    restore_fs_credentials();
    return is_ready || errno == ENOSPC || errno == EDQUOT ||
           set_errno_error(error, FAILURE_INPUT, "cannot write traces to %s", store->directory);
}

static int compare_newest_first(const void *a, const void *b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static GPtrArray *list_traces(const struct trace_store *store)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) timestamp = g_regex_new(TIMESTAMP_PATTERN, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GDir) directory = g_dir_open(store->directory, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_prefix(name, store->file_prefix) &&
            g_regex_match(timestamp, name + strlen(store->file_prefix), 0, nullptr))
            g_ptr_array_add(paths, g_build_filename(store->directory, name, nullptr));
    g_ptr_array_sort(paths, compare_newest_first);
    return paths;
}

static void evict_oldest_traces(const struct trace_store *store, uint64_t bytes)
{
    switch_fs_credentials();
    g_autoptr(GPtrArray) paths = list_traces(store);
    for (guint i = 0; i < paths->len; i++) {
        struct stat file;
        if (lstat(paths->pdata[i], &file) == 0 && S_ISREG(file.st_mode) &&
            (bytes += file.st_size) > store->budget_bytes)
            unlink(paths->pdata[i]);
    }
    restore_fs_credentials();
}

static bool copy_to_file(FILE *memory_file, off_t size, const char *path, GError **error)
{
    g_autoptr(output_t) output = output_open(path, error);
    for (off_t offset = 0; output && offset < size;)
        if (sendfile(fileno(output->file), fileno(memory_file), &offset, size - offset) <= 0)
            return set_errno_error(error, FAILURE_INPUT, "cannot write %s", path);
    return output && output_commit(output, error);
}

/* Writes to `memory_file` first, because the size determines how many traces to evict. */
static bool write_trace_file(const struct trace_store *store,
                             const struct flight_recorder *flight_recorder, FILE *memory_file,
                             const char *path, GError **error)
{
    if (!memory_file || (errno = flight_recorder_write(flight_recorder, memory_file)) != 0)
        return set_errno_error(error, FAILURE_INPUT, "cannot write %s", path);
    off_t size = ftello(memory_file);
    if (store->budget_bytes && (uint64_t)size > store->budget_bytes)
        return set_error(error, FAILURE_INPUT,
                         "cannot write %s: its %jd bytes exceed the disk budget of %" PRIu64
                         " bytes",
                         path, (intmax_t)size, store->budget_bytes);
    if (store->budget_bytes)
        evict_oldest_traces(store, size);
    return trace_store_prepare(store, error) && copy_to_file(memory_file, size, path, error);
}

char *trace_store_write(const struct trace_store *store,
                        const struct flight_recorder *flight_recorder, GError **error)
{
    if (flight_recorder_is_empty(flight_recorder)) {
        set_error(error, FAILURE_TRACING, "cannot write a trace: no loop has been recorded");
        return nullptr;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, TIMESTAMP_FORMAT);
    g_autofree char *name = g_strconcat(store->file_prefix, timestamp, nullptr);
    g_autofree char *path = g_build_filename(store->directory, name, nullptr);
    FILE *memory_file = fdopen(memfd_create("trace", MFD_CLOEXEC), "w");
    bool is_written = write_trace_file(store, flight_recorder, memory_file, path, error);
    g_clear_pointer(&memory_file, fclose);
    return is_written ? g_steal_pointer(&path) : nullptr;
}
