/* The paths come from the target's debug information, so they must not be opened as root. */
#include "source_reader.h"

#include "tracer/os/proc.h"
#include "tracer/os/target_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <malloc.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_SOURCE_FILE_BYTES = 32 << 20,
    MAX_CACHED_BYTES = 64 << 20,
    LINE_INDEX_STRIDE = 16,
};

struct source_file {
    char *text;         /* NULL if it cannot be read */
    GArray *line_index; /* uint32_t: the offset of every LINE_INDEX_STRIDE-th line */
};

struct source_reader {
    int root_fd;
    GArray *credentials; /* the target's fsuid, fsgid and supplementary groups */
    int64_t built_us;
    char *working_directory; /* may be NULL */
    GHashTable *files;       /* path -> struct source_file */
    size_t cached_bytes;
    GHashTable *package_lengths; /* by directory */
};

static void free_file(void *data)
{
    g_autofree struct source_file *file = data;
    g_free(file->text);
    g_array_unref(file->line_index);
}

struct source_reader *source_reader_new(pid_t pid, int64_t built_us)
{
    g_autofree char *root_path = g_strdup_printf("/proc/%d/root", pid);
    g_autoptr(GArray) credentials = proc_read_fs_credentials(pid);
    int root_fd = credentials->len >= 2 ? open(root_path, O_PATH | O_CLOEXEC) : -1;
    if (root_fd < 0)
        return nullptr;
    g_autofree char *cwd_link = g_strdup_printf("/proc/%d/cwd", pid);
    struct source_reader reader = {
        root_fd,
        g_steal_pointer(&credentials),
        built_us,
        g_file_read_link(cwd_link, nullptr),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
        .package_lengths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
    return g_atomic_rc_box_dup(sizeof reader, &reader);
}

struct source_reader *source_reader_ref(struct source_reader *reader)
{
    return reader ? g_atomic_rc_box_acquire(reader) : nullptr;
}

static void clear_reader(void *data)
{
    struct source_reader *reader = data;
    close(reader->root_fd);
    g_array_unref(reader->credentials);
    g_free(reader->working_directory);
    g_hash_table_unref(reader->files);
    g_hash_table_unref(reader->package_lengths);
}

void source_reader_unref(struct source_reader *reader)
{
    if (reader)
        g_atomic_rc_box_release_full(reader, clear_reader);
}

/* These calls affect only the calling thread; libc's setgroups() would affect all threads. */
static bool set_thread_credentials(const GArray *credentials)
{
    const unsigned *values = (const unsigned *)credentials->data;
    bool has_groups = syscall(SYS_setgroups, credentials->len - 2, values + 2) == 0;
    setfsgid(values[1]);
    setfsuid(values[0]);
    return (has_groups || geteuid() == values[0]) && (unsigned)setfsuid(-1) == values[0];
}

/* Returns a descriptor of a regular file, or -1 and sets errno. */
static int open_as_target(const struct source_reader *reader, const char *path)
{
    errno = ESRCH;
    if (!reader)
        return -1;
    g_autoptr(GArray) saved_credentials = proc_read_fs_credentials(gettid());
    struct open_how how = {O_PATH | O_CLOEXEC, 0, RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    errno = EPERM;
    int path_fd = set_thread_credentials(reader->credentials)
                      ? (int)syscall(SYS_openat2, reader->root_fd, path, &how, sizeof how)
                      : -1;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", path_fd);
    int fd = path_fd >= 0 ? target_file_open(link) : -1;
    int saved_errno = errno == ENOEXEC ? EINVAL : errno;
    close(path_fd);
    set_thread_credentials(saved_credentials);
    errno = saved_errno;
    return fd;
}

/* Reads at most st_size bytes, which is 0 for the unbounded files of /proc. */
static GBytes *read_open_file(int fd, size_t max_bytes, int64_t *modified_us)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return nullptr;
    errno = EFBIG;
    if ((size_t)status.st_size > max_bytes)
        return nullptr;
    *modified_us =
        CLAMP(status.st_mtime, 0, UINT32_MAX) * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    g_autofree char *bytes = g_malloc(status.st_size);
    errno = EIO;
    return read(fd, bytes, status.st_size) == status.st_size
               ? g_bytes_new_take(g_steal_pointer(&bytes), status.st_size)
               : nullptr;
}

GBytes *source_reader_read_file(const struct source_reader *reader, const char *path,
                                size_t max_bytes, int64_t *modified_us)
{
    int fd = open_as_target(reader, path);
    if (fd < 0)
        return nullptr;
    GBytes *bytes = read_open_file(fd, max_bytes, modified_us);
    close(fd);
    return bytes;
}

bool source_reader_has_file(const struct source_reader *reader, const char *path)
{
    int fd = open_as_target(reader, path);
    return fd >= 0 && close(fd) == 0;
}

int64_t source_reader_get_built_us(const struct source_reader *reader)
{
    return reader ? reader->built_us : 0;
}

const char *source_reader_get_working_directory(const struct source_reader *reader)
{
    return reader && reader->working_directory && g_path_is_absolute(reader->working_directory)
               ? reader->working_directory
               : "/";
}

/* A manifest beside the file does not count: build tools write one into their output directory. */
static size_t find_package_length(const struct source_reader *reader, const char *directory,
                                  const char *manifest_name)
{
    g_autofree char *ancestor = g_strdup(directory);
    for (char *slash; (slash = strrchr(ancestor, '/'));) {
        *slash = '\0';
        g_autofree char *manifest = g_strconcat(ancestor, "/", manifest_name, nullptr);
        if (source_reader_has_file(reader, manifest))
            return strlen(ancestor);
    }
    return strrchr(directory, '/') - directory;
}

static size_t get_package_length(const struct source_reader *reader, const char *directory,
                                 const char *manifest_name)
{
    void *length;
    if (!reader)
        return find_package_length(reader, directory, manifest_name);
    if (!g_hash_table_lookup_extended(reader->package_lengths, directory, nullptr, &length)) {
        length = GSIZE_TO_POINTER(find_package_length(reader, directory, manifest_name));
        g_hash_table_insert(reader->package_lengths, g_strdup(directory), length);
    }
    return GPOINTER_TO_SIZE(length);
}

char *source_reader_shorten_path(const struct source_reader *reader, const char *path,
                                 const char *manifest_name)
{
    const char *working_directory = source_reader_get_working_directory(reader);
    size_t length = strlen(working_directory);
    if (!g_path_is_absolute(path))
        return nullptr;
    if (strncmp(path, working_directory, length) == 0 && path[length] == '/')
        return g_strdup(path + length + 1);
    g_autofree char *directory = g_path_get_dirname(path);
    return g_strdup(path + get_package_length(reader, directory, manifest_name) + 1);
}

static char *read_if_unchanged(const struct source_reader *reader, const char *path)
{
    int64_t modified_us;
    g_autoptr(GBytes) bytes =
        source_reader_read_file(reader, path, MAX_SOURCE_FILE_BYTES, &modified_us);
    return bytes && modified_us <= reader->built_us
               ? g_strndup(g_bytes_get_data(bytes, nullptr) ?: "", g_bytes_get_size(bytes))
               : nullptr;
}

static const char *find_next_line(const char *line)
{
    const char *end = line ? strchr(line, '\n') : nullptr;
    return end ? end + 1 : nullptr;
}

static GArray *build_line_index(const char *text)
{
    const char *byte_order_mark = "\xef\xbb\xbf"; /* UTF-8 */
    GArray *line_index = g_array_new(false, false, sizeof(uint32_t));
    const char *line = text && strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0
                           ? text + strlen(byte_order_mark)
                           : text;
    for (uint32_t count = 0; line; line = find_next_line(line))
        if (count++ % LINE_INDEX_STRIDE == 0)
            g_array_append_vals(line_index, &(uint32_t){line - text}, 1);
    return line_index;
}

static const struct source_file *get_source_file(struct source_reader *reader, const char *path)
{
    struct source_file *file = g_hash_table_lookup(reader->files, path);
    if (file)
        return file;
    if (reader->cached_bytes > MAX_CACHED_BYTES) {
        g_hash_table_remove_all(reader->files);
        reader->cached_bytes = 0;
    }
    char *text = read_if_unchanged(reader, path);
    file = g_memdup2(&(struct source_file){text, build_line_index(text)}, sizeof *file);
    reader->cached_bytes += text ? malloc_usable_size(text) : 0;
    g_hash_table_insert(reader->files, g_strdup(path), file);
    return file;
}

char *source_reader_read_line(struct source_reader *reader, const char *path, uint32_t line)
{
    const struct source_file *file = get_source_file(reader, path);
    uint32_t index = (line - 1) / LINE_INDEX_STRIDE;
    if (line == 0 || index >= file->line_index->len)
        return nullptr;
    const char *text = file->text + g_array_index(file->line_index, uint32_t, index);
    for (uint32_t skipped = 0; skipped < (line - 1) % LINE_INDEX_STRIDE; skipped++)
        text = find_next_line(text);
    if (!text)
        return nullptr;
    text += strspn(text, " \t\r\f\v");
    char *copy = g_strndup(text, MAX_QUOTED_BYTES);
    copy[strcspn(copy, "\n")] = '\0';
    return g_strchomp(g_strdelimit(copy, "\t", ' '));
}
