#include "epoll_instance.h"

#include "tracer/os/proc.h"

#include <stdlib.h>
#include <string.h>

static char *read_descriptor_link(pid_t pid, long fd)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%ld", pid, fd);
    return g_file_read_link(link, nullptr) ?: g_strdup("");
}

/* Returns a line for each watched descriptor, "tfd: FD events: MASK data: DATA ...", or NULL. */
static char *read_watches(pid_t pid, int poll_fd)
{
    g_autofree char *target = read_descriptor_link(pid, poll_fd);
    g_autofree char *entry = g_strdup_printf("fdinfo/%d", poll_fd);
    return g_str_equal(target, "anon_inode:[eventpoll]") ? proc_read(pid, entry, nullptr) : nullptr;
}

GArray *epoll_list_instances(pid_t pid)
{
    g_autoptr(GArray) fds = proc_list_ids(pid, "fd");
    GArray *instances = g_array_new(false, false, sizeof(int));
    for (guint i = 0; i < fds->len; i++) {
        g_autofree char *watches = read_watches(pid, g_array_index(fds, int, i));
        if (watches && strstr(watches, "tfd:"))
            g_array_append_val(instances, g_array_index(fds, int, i));
    }
    return instances;
}

void epoll_for_each_watch(pid_t pid, int poll_fd, epoll_watch_visitor visitor, void *context)
{
    g_autofree char *watches = read_watches(pid, poll_fd);
    for (char *line = watches; line && (line = strstr(line, "tfd:"));) {
        int fd = (int)strtol(line + strlen("tfd:"), &line, 10);
        const char *data = strstr(line, "data:");
        g_autofree char *target = read_descriptor_link(pid, fd);
        if (!data ||
            !visitor(
                (struct epoll_watch){fd, strtoull(data + strlen("data:"), nullptr, 16), target},
                context))
            return;
    }
}
