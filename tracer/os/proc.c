#include "proc.h"

#include "common/base/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

char *proc_read(pid_t pid, const char *entry, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, entry);
    char *text = nullptr;
    return g_file_get_contents(path, &text, size, nullptr) ? g_steal_pointer(&text) : nullptr;
}

/* Appends the numbers on a line of a status file; or with `last_only`, the last of them. */
static void add_status_numbers(GArray *numbers, const char *status, const char *line_start,
                               bool last_only)
{
    const char *line = status ? strstr(status, line_start) : nullptr;
    guint first = numbers->len;
    for (char *cursor = line ? (char *)line + strlen(line_start) : ""; g_ascii_isdigit(*cursor);
         cursor += strspn(cursor, " \t")) {
        unsigned number = (unsigned)strtoul(cursor, &cursor, 10);
        g_array_append_val(last_only ? g_array_set_size(numbers, first) : numbers, number);
    }
}

/* The last number on a line of the status file, or 0. */
static pid_t read_status_number(pid_t pid, const char *line_start)
{
    g_autofree char *status = proc_read(pid, "status", nullptr);
    g_autoptr(GArray) number = g_array_new(false, false, sizeof(unsigned));
    add_status_numbers(number, status, line_start, true);
    return number->len ? g_array_index(number, pid_t, 0) : 0;
}

GArray *proc_read_fs_credentials(pid_t pid)
{
    g_autofree char *status = proc_read(pid, "status", nullptr);
    GArray *ids = g_array_new(false, false, sizeof(unsigned));
    add_status_numbers(ids, status, "\nUid:\t", true);
    add_status_numbers(ids, status, "\nGid:\t", true);
    add_status_numbers(ids, status, "\nGroups:\t", false);
    return ids;
}

/* The numbers in a directory of processes or threads, as an array of pid_t. */
static GArray *list_ids(const char *path)
{
    GArray *ids = g_array_new(false, false, sizeof(pid_t));
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        pid_t id = (pid_t)strtol(name, nullptr, 10);
        if (id > 0)
            g_array_append_val(ids, id);
    }
    return ids;
}

GArray *proc_list_ids(pid_t pid, const char *entry)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, entry);
    return list_ids(path);
}

/* Following a map_files link needs CAP_CHECKPOINT_RESTORE or CAP_SYS_ADMIN, even for self. */
bool proc_has_mapping_links(void)
{
    static int has_links = -1;
    if (has_links < 0) {
        g_autoptr(GDir) links = g_dir_open("/proc/self/map_files", 0, nullptr);
        g_autofree char *first =
            g_strconcat("/proc/self/map_files/", links ? g_dir_read_name(links) : "-", nullptr);
        has_links = stat(first, &(struct stat){}) == 0;
    }
    return has_links;
}

static char *format_mapping_link(pid_t tid, const struct proc_mapping *mapping, bool is_deleted)
{
    if (proc_has_mapping_links())
        return g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
                               mapping->end);
    return is_deleted ? g_strdup("") : g_strdup_printf("/proc/%d/root%s", tid, mapping->name);
}

bool proc_for_each_mapping(pid_t tid, void (*visit)(const struct proc_mapping *, void *),
                           void *data)
{
    g_autofree char *maps = proc_read(tid, "maps", nullptr);
    char *rest = nullptr;
    if (!maps)
        return false;
    for (char *line = strtok_r(maps, "\n", &rest); line; line = strtok_r(nullptr, "\n", &rest)) {
        struct proc_mapping mapping;
        char permissions[5];
        int name_offset = 0;
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                   &mapping.start, &mapping.end, permissions, &mapping.offset, &mapping.inode,
                   &name_offset) != 5 ||
            (mapping.inode == 0 && strcmp(line + name_offset, "[vdso]") != 0))
            continue;
        bool is_deleted = g_str_has_suffix(line, " (deleted)");
        if (is_deleted)
            *strrchr(line, ' ') = '\0';
        mapping.is_code = permissions[2] == 'x';
        mapping.name = line + name_offset;
        g_autofree char *link = format_mapping_link(tid, &mapping, is_deleted);
        mapping.link = link;
        visit(&mapping, data);
    }
    return true;
}

bool proc_has_thread(pid_t pid, pid_t tid)
{
    return tgkill(pid, tid, 0) == 0 || errno == EPERM;
}

bool proc_is_descendant(pid_t pid, pid_t root)
{
    enum {
        MAX_DEPTH = 4096 /* a pid reused while we read could close a cycle */
    };
    for (int depth = 0; pid && pid != root && depth < MAX_DEPTH; depth++)
        pid = read_status_number(pid, "\nPPid:\t");
    return pid == root;
}

GArray *proc_list_descendants(pid_t root)
{
    g_autoptr(GArray) all = list_ids("/proc");
    g_autoptr(GHashTable) parents = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < all->len; i++) {
        pid_t pid = g_array_index(all, pid_t, i);
        g_hash_table_insert(parents, GINT_TO_POINTER(pid),
                            GINT_TO_POINTER(read_status_number(pid, "\nPPid:\t")));
    }
    GArray *descendants = g_array_new(false, false, sizeof(pid_t));
    for (guint i = 0; i < all->len; i++) {
        pid_t pid = g_array_index(all, pid_t, i);
        pid_t ancestor = pid;
        /* Bounded, because a pid reused while we read could close a cycle. */
        for (guint depth = 0; ancestor && ancestor != root && depth < all->len; depth++)
            ancestor = GPOINTER_TO_INT(g_hash_table_lookup(parents, GINT_TO_POINTER(ancestor)));
        if (ancestor == root && pid != root)
            g_array_append_val(descendants, pid);
    }
    return descendants;
}

pid_t proc_find_thread(pid_t pid, pid_t namespace_tid)
{
    if (read_status_number(pid, "\nNSpid:\t") == pid)
        return namespace_tid;
    g_autoptr(GArray) tids = proc_list_ids(pid, "task");
    for (guint i = 0; i < tids->len; i++)
        if (read_status_number(g_array_index(tids, pid_t, i), "\nNSpid:\t") == namespace_tid)
            return g_array_index(tids, pid_t, i);
    return 0;
}

int64_t proc_read_start_time_us(pid_t pid)
{
    enum {
        FIELDS_FROM_NAME_TO_START = 20
    };
    g_autofree char *stat = proc_read(pid, "stat", nullptr);
    const char *field = stat ? strrchr(stat, ')') : nullptr;
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
        field = strchr(field + 1, ' ');
    struct timespec uptime;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0)
        return 0;
    int64_t booted_us = g_get_real_time() - uptime.tv_sec * G_USEC_PER_SEC - uptime.tv_nsec / 1000;
    return booted_us + (strtoll(field, nullptr, 10) + 1) * G_USEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

GStrv proc_read_command(pid_t pid)
{
    size_t size = 0;
    g_autofree char *text = proc_read(pid, "cmdline", &size);
    if (!size)
        return nullptr;
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (const char *argument = text; argument < text + size; argument += strlen(argument) + 1)
        g_strv_builder_add(arguments, argument);
    return g_strv_builder_end(arguments);
}

char *proc_read_name(pid_t pid)
{
    char *name = proc_read(pid, "comm", nullptr);
    return name ? g_strchomp(name) : g_strdup("");
}

int64_t proc_read_clock_offset_ns(pid_t pid)
{
    g_autofree char *text = proc_read(pid, "timens_offsets", nullptr);
    long long seconds = 0;
    long long ns = 0;
    if (!text || sscanf(text, "monotonic %lld %lld", &seconds, &ns) != 2)
        return 0;
    return seconds * (int64_t)SECOND + ns;
}
