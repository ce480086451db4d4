/*
 * The callbacks of this thread's handles and requests that the addon has replaced. The table lives
 * as long as the thread, because a handle may outlive Node's environment.
 */
#pragma once

#include "runtime/emitter/emitter.h"

struct hook {
    const void *owner; /* the handle or the request */
    native_function original;
    uint32_t slot;
    int fd; /* -1 if it has none */
    bool is_outgoing;
    struct hook *next;
};

/* Returns NULL if `owner` has none. */
struct hook *hook_table_find(const void *owner);

/* Returns the hook of `owner`, which it adds if needed, or NULL if there is no memory. */
struct hook *hook_table_get(const void *owner);

/* Returns a copy of `hook`. */
struct hook hook_table_remove(struct hook *hook);
