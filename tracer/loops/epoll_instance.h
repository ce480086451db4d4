/* Inspects a process's epoll instances through /proc. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the descriptors, as int, of the instances that watch at least one descriptor. */
GArray *epoll_list_instances(pid_t pid);

struct epoll_watch {
    int fd;
    uint64_t data;      /* its epoll_event.data */
    const char *target; /* of /proc/PID/fd/FD; valid only during the call */
};

/* Returns false to stop. */
typedef bool (*epoll_watch_visitor)(struct epoll_watch watch, void *context);
void epoll_for_each_watch(pid_t pid, int poll_fd, epoll_watch_visitor visitor, void *context);
