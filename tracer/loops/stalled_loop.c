#include "stalled_loop.h"

#include "epoll_instance.h"
#include "epoll_loop.h"
#include "tracer/os/proc.h"

#include <string.h>

static bool is_running(pid_t tid)
{
    g_autofree char *status = proc_read(tid, "status", nullptr);
    return status && strstr(status, "\nState:\tR");
}

/* Returns the first running thread that is not in `known_loops`, or else the main thread. */
static pid_t guess_stalled_thread(pid_t pid, GHashTable *known_loops)
{
    g_autoptr(GArray) tids = proc_list_ids(pid, "task");
    for (guint i = 0; i < tids->len; i++) {
        pid_t tid = g_array_index(tids, pid_t, i);
        if (!g_hash_table_contains(known_loops, GINT_TO_POINTER(tid)) && is_running(tid))
            return tid;
    }
    return pid;
}

static gboolean has_poll_fd(void *tid, void *loop, void *fd)
{
    return epoll_loop_get_poll_fd(loop) == *(const int *)fd;
}

bool find_stalled_loop(pid_t pid, GHashTable *known_loops, pid_t *tid, int *fd)
{
    /* If the main thread is a loop, the other instances are nested in it. */
    if (g_hash_table_contains(known_loops, GINT_TO_POINTER(pid)))
        return false;
    g_autoptr(GArray) instances = epoll_list_instances(pid);
    *tid = guess_stalled_thread(pid, known_loops);
    for (guint i = instances->len; instances->len > g_hash_table_size(known_loops) && i-- > 0;) {
        *fd = g_array_index(instances, int, i);
        if (!g_hash_table_find(known_loops, has_poll_fd, fd))
            return true;
    }
    return false;
}
