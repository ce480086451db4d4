/* Finds a loop that stalled before the attach, and so has not been observed polling. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/*
 * Returns whether `pid` has more epoll instances in use than `known_loops`, a table of struct
 * epoll_loop by tid. If so, sets `*tid` to the thread most likely to be stalled, and `*fd` to its
 * probable epoll descriptor.
 */
bool find_stalled_loop(pid_t pid, GHashTable *known_loops, pid_t *tid, int *fd);
