/*
 * Records the callbacks of sockets, pipes, child processes and closed handles as dispatches, by
 * replacing them in libuv's handles. Node's C++ starts reads too, so the handles are found in the
 * loop's own lists. The preload asks for that as soon as JavaScript has changed one, which gives
 * the callback its parent.
 */
#pragma once

#include "thread.h"

void handle_hooks_install(struct thread *thread);
void handle_hooks_remove(const struct thread *thread);

/* Hooks the handle that has just begun to watch its descriptor, or been spawned or closed. */
void handle_hooks_add_newest_watcher(struct thread *thread);
void handle_hooks_add_newest_process(struct thread *thread);
void handle_hooks_add_newest_close(struct thread *thread);

/* Hook those that the preload did not see. Call them before and after each poll. */
void handle_hooks_add_watchers(struct thread *thread);
void handle_hooks_add_closes(struct thread *thread);
